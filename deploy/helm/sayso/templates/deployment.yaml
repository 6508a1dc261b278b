{{- $scheme := ternary "HTTPS" "HTTP" (not (empty .Values.tls.secretName)) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "sayso.name" . }}
  labels: {{- include "sayso.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "sayso.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "sayso.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include "sayso.config" . | sha256sum }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "sayso.selector" . | nindent 14 }}
      containers:
        - name: sayso
          image: "{{ required "set image.repository" .Values.image.repository }}:{{ required "set image.tag" .Values.image.tag }}"
          args: [serve, --config, /etc/sayso/config/server.yaml]
          envFrom:
            - secretRef:
                name: {{ required "set secretName to a Secret with SAYSO_ADMIN_TOKEN and SAYSO_REDIS_URL" .Values.secretName | quote }}
          ports:
            - {name: grpc, containerPort: 7471}
            - {name: http, containerPort: 7472}
          # Liveness ignores the store: a replica that is restarted cannot bring Redis back.
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 3
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/sayso/config, readOnly: true}
            - {name: policy, mountPath: /etc/sayso/policy, readOnly: true}
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /etc/sayso/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ include "sayso.name" . }}-config}
        - name: policy
          configMap: {name: {{ .Values.policy.configMapName | default (printf "%s-policy" (include "sayso.name" .)) | quote }}}
        {{- with .Values.tls.secretName }}
        - name: tls
          secret: {secretName: {{ quote . }}, defaultMode: 288}
        {{- end }}
