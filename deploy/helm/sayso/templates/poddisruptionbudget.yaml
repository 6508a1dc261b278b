apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "sayso.name" . }}
  labels: {{- include "sayso.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "sayso.selector" . | nindent 6 }}
