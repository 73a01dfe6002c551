{{- if .Values.prometheusRule.enabled -}}
{{- $own := printf "job=%q, namespace=%q" (include "trustmap.name" .) .Release.Namespace -}}
{{- $url := .Values.dashboard.url | default (printf "http://127.0.0.1:%v" .Values.dashboard.port) | trimSuffix "/" -}}
{{- $cluster := "{{ $labels.cluster }}" -}}
{{- $rule := "{{ $labels.rule }}" -}}
{{- $count := "{{ $value }}" -}}
{{- $open := empty .Values.dashboard.url | ternary (print " To open the link, run: " (include "trustmap.portForward" .)) "" -}}
{{- $logs := printf "kubectl --namespace %s logs deployment/%s" .Release.Namespace (include "trustmap.name" .) -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "trustmap.metadata" . | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: trustmap
      # `max`, not `sum`: during a rollout two pods report the same findings.
      rules:
        {{- range $severity, $wait := dict "critical" "5m" "warning" "1h" }}
        - alert: Trustmap{{ title $severity }}Finding
          expr: max by (cluster, rule) (trustmap_findings{ {{- $own }}, severity="{{ $severity }}"}) > 0
          for: {{ $wait }}
          labels:
            severity: {{ $severity }}
          annotations:
            summary: "{{ $rule }} in cluster {{ $cluster }}"
            description: "Findings of this rule that are {{ $severity }} and not accepted: {{ $count }}.{{ $open }}"
            dashboard_url: "{{ $url }}/findings?severity={{ $severity }}&rule={{ $rule }}&cluster={{ "{{ $labels.cluster | urlquery }}" }}"
        {{- end }}
        - alert: TrustmapGaps
          expr: max by (cluster) (trustmap_gaps{ {{- $own -}} }) > {{ .Values.prometheusRule.expectedGaps }}
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: "trustmap cannot read all of cluster {{ $cluster }}"
            description: "Gaps that may hide a fault: {{ $count }}.{{ $open }}"
            dashboard_url: "{{ $url }}/"
        - alert: TrustmapScanFailing
          expr: max(trustmap_scan_failing{ {{- $own -}} }) == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: trustmap can read no cluster
            description: "Its findings are stale.{{ $open }}"
            dashboard_url: "{{ $url }}/"
        - alert: TrustmapDown
          expr: absent(trustmap_scan_failing{ {{- $own -}} })
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Prometheus gets no metrics from trustmap
            description: "No finding can raise an alert. See: {{ $logs }}"
            dashboard_url: "{{ $url }}/"
{{- end }}
