{{- define "sayso.name" -}}
{{- ternary .Release.Name (printf "%s-sayso" .Release.Name) (contains "sayso" .Release.Name) | trunc 56 | trimSuffix "-" -}}
{{- end }}

{{- define "sayso.selector" -}}
app.kubernetes.io/name: sayso
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "sayso.labels" -}}
{{ include "sayso.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* The server's settings: the user's, under those that the pod's layout fixes. */}}
{{- define "sayso.config" -}}
{{- $fixed := dict "grpc" "0.0.0.0:7471" "http" "0.0.0.0:7472" "policy" "/etc/sayso/policy" "redis" (dict "env" "SAYSO_REDIS_URL") "admin_token" (dict "env" "SAYSO_ADMIN_TOKEN") -}}
{{- if .Values.tls.secretName -}}
{{- $tls := dict "cert" "/etc/sayso/tls/tls.crt" "key" "/etc/sayso/tls/tls.key" -}}
{{- if .Values.tls.mutual }}{{ $_ := set $tls "client_ca" "/etc/sayso/tls/ca.crt" }}{{ end -}}
{{- $_ := set $fixed "tls" $tls -}}
{{- else if .Values.tls.allowPlaintext -}}
{{- $_ := set $fixed "allow_plaintext" true -}}
{{- else -}}
{{- fail "set tls.secretName, or tls.allowPlaintext if something else provides TLS" -}}
{{- end -}}
{{- $name := include "sayso.name" . -}}
{{- $service := printf "%s.%s" $name .Release.Namespace -}}
{{- $hosts := list $name $service (printf "%s.svc" $service) (printf "%s.svc.cluster.local" $service) -}}
{{- $_ := set $fixed "allow_hosts" (concat $hosts (.Values.config.allow_hosts | default list)) -}}
{{- toYaml (mergeOverwrite (deepCopy .Values.config) $fixed) -}}
{{- end }}
