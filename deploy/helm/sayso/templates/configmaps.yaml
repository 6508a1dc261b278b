apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sayso.name" . }}-config
  labels: {{- include "sayso.labels" . | nindent 4 }}
data:
  server.yaml: {{ include "sayso.config" . | quote }}
{{- if not .Values.policy.configMapName }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sayso.name" . }}-policy
  labels: {{- include "sayso.labels" . | nindent 4 }}
data: {{- toYaml .Values.policy.files | nindent 2 }}
{{- end }}
