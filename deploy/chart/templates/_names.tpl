{{- define "trustmap.name" -}}
{{- contains "trustmap" .Release.Name | ternary .Release.Name (printf "%s-trustmap" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* For objects outside the release's namespace, where a release of the same name may have its own. */}}
{{- define "trustmap.qualifiedName" -}}
{{ include "trustmap.name" . }}:{{ .Release.Namespace }}
{{- end -}}

{{- define "trustmap.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "trustmap.name" .) }}
{{- end -}}

{{- define "trustmap.selector" -}}
app.kubernetes.io/name: trustmap
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "trustmap.labels" -}}
{{ include "trustmap.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* Ends with the labels, so that a template can add its own. */}}
{{- define "trustmap.metadata" -}}
name: {{ include "trustmap.name" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "trustmap.labels" . | nindent 2 }}
{{- end -}}

{{- define "trustmap.image" -}}
{{- with .Values.image -}}
{{ required "Set image.repository: build deploy/Dockerfile and push it to a registry of yours." .repository }}
{{- if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end -}}

{{- define "trustmap.portForward" -}}
kubectl --namespace {{ .Release.Namespace }} port-forward deployment/{{ include "trustmap.name" . }} {{ .Values.dashboard.port }}
{{- end -}}
