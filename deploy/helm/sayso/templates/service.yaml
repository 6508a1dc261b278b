apiVersion: v1
kind: Service
metadata:
  name: {{ include "sayso.name" . }}
  labels: {{- include "sayso.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "sayso.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: 7471, targetPort: grpc}
    - {name: http, port: 7472, targetPort: http}
