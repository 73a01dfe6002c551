{{- /* A role and its binding: in `namespace`, or across the cluster without one. */ -}}
{{- define "trustmap.role" }}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- $name := include "trustmap.qualifiedName" .root }}
{{- $metadata := dict "name" $name "labels" (include "trustmap.labels" .root | fromYaml) | merge (pick . "namespace") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ quote $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "trustmap.serviceAccount" .root | quote }}
    namespace: {{ quote .root.Release.Namespace }}
{{- end }}

{{- if .Values.rbac.create }}
{{- $kinds := .Files.Get "files/kinds.yaml" | fromYaml }}
{{- $read := list "get" "list" "watch" }}

{{- $namespaced := list }}
{{- range $group, $resources := $kinds.namespaced }}
{{- if and (eq $group "") (not $.Values.rbac.secrets) }}
{{- $resources = without $resources "secrets" }}
{{- end }}
{{- $namespaced = append $namespaced (dict "apiGroups" (list $group) "resources" $resources "verbs" $read) }}
{{- end }}
{{- /* The config file, an argument and a variable can name the labels too. */}}
{{- $settings := toYaml (list .Values.extraArgs .Values.extraEnv) }}
{{- if or .Values.ownerLabels (get .Values.config "owner-label") (regexMatch "--owner-label|TRUSTMAP_OWNER_LABEL" $settings) }}
{{- range $group, $resources := $kinds.forOwners }}
{{- $namespaced = append $namespaced (dict "apiGroups" (list $group) "resources" $resources "verbs" $read) }}
{{- end }}
{{- end }}
{{- if and .Values.probe.enabled .Values.probe.portForward }}
{{- $namespaced = append $namespaced $kinds.portForward }}
{{- end }}

{{- $everywhere := empty .Values.namespaces | ternary $namespaced list }}
{{- if .Values.rbac.clusterScoped }}
{{- range $group, $resources := $kinds.clusterScoped }}
{{- $everywhere = append $everywhere (dict "apiGroups" (list $group) "resources" $resources "verbs" $read) }}
{{- end }}
{{- end }}

{{- with $everywhere }}
{{- include "trustmap.role" (dict "root" $ "rules" .) }}
{{- end }}
{{- range .Values.namespaces }}
{{- include "trustmap.role" (dict "root" $ "rules" $namespaced "namespace" .) }}
{{- end }}
{{- end }}
