# Cases for `promtool test rules`, about release trustmap in namespace tools.
rule_files: [rules.json]
tests:
  - name: a finding that lasts alerts once, though two pods report it
    interval: 1m
    input_series:
      - series: 'trustmap_findings{job="trustmap", namespace="tools", pod="a", cluster="eu/prod", rule="untrusted-chain", severity="critical"}'
        values: 2x70
      - series: 'trustmap_findings{job="trustmap", namespace="tools", pod="b", cluster="eu/prod", rule="untrusted-chain", severity="critical"}'
        values: 2x70
      - series: 'trustmap_findings{job="trustmap", namespace="tools", cluster="prod", rule="weak-crypto", severity="warning"}'
        values: 1x70
    alert_rule_test:
      - { alertname: TrustmapCriticalFinding, eval_time: 4m }
      - alertname: TrustmapCriticalFinding
        eval_time: 6m
        exp_alerts:
          - exp_labels: { cluster: eu/prod, rule: untrusted-chain, severity: critical }
            exp_annotations:
              summary: untrusted-chain in cluster eu/prod
              description: 'Findings of this rule that are critical and not accepted: 2. To open the link, run: kubectl --namespace tools port-forward deployment/trustmap 8509'
              dashboard_url: http://127.0.0.1:8509/findings?severity=critical&rule=untrusted-chain&cluster=eu%2Fprod
      - { alertname: TrustmapWarningFinding, eval_time: 59m }
      - alertname: TrustmapWarningFinding
        eval_time: 61m
        exp_alerts:
          - exp_labels: { cluster: prod, rule: weak-crypto, severity: warning }
            exp_annotations:
              summary: weak-crypto in cluster prod
              description: 'Findings of this rule that are warning and not accepted: 1. To open the link, run: kubectl --namespace tools port-forward deployment/trustmap 8509'
              dashboard_url: http://127.0.0.1:8509/findings?severity=warning&rule=weak-crypto&cluster=prod

  - name: accepted findings, and those of another release, are quiet
    interval: 1m
    input_series:
      - series: 'trustmap_findings{job="trustmap", namespace="tools", cluster="prod", rule="untrusted-chain", severity="critical"}'
        values: 0x40
      - series: 'trustmap_findings{job="trustmap", namespace="other", cluster="prod", rule="key-mismatch", severity="critical"}'
        values: 1x40
      - series: 'trustmap_gaps{job="trustmap", namespace="tools", cluster="prod"}'
        values: 0x40
      - series: 'trustmap_scan_failing{job="trustmap", namespace="tools"}'
        values: 0x40
    alert_rule_test:
      - { alertname: TrustmapCriticalFinding, eval_time: 40m }
      - { alertname: TrustmapGaps, eval_time: 40m }
      - { alertname: TrustmapScanFailing, eval_time: 40m }
      - { alertname: TrustmapDown, eval_time: 40m }

  - name: trustmap goes blind, and then goes away
    interval: 1m
    input_series:
      - series: 'trustmap_gaps{job="trustmap", namespace="tools", cluster="prod"}'
        values: 3x40 stale
      - series: 'trustmap_scan_failing{job="trustmap", namespace="tools"}'
        values: 1x40 stale
    alert_rule_test:
      - alertname: TrustmapGaps
        eval_time: 31m
        exp_alerts:
          - exp_labels: { cluster: prod, severity: warning }
            exp_annotations:
              summary: trustmap cannot read all of cluster prod
              description: 'Gaps that may hide a fault: 3. To open the link, run: kubectl --namespace tools port-forward deployment/trustmap 8509'
              dashboard_url: http://127.0.0.1:8509/
      - alertname: TrustmapScanFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: trustmap can read no cluster
              description: 'Its findings are stale. To open the link, run: kubectl --namespace tools port-forward deployment/trustmap 8509'
              dashboard_url: http://127.0.0.1:8509/
      - alertname: TrustmapDown
        eval_time: 60m
        exp_alerts:
          - exp_labels: { job: trustmap, namespace: tools, severity: warning }
            exp_annotations:
              summary: Prometheus gets no metrics from trustmap
              description: 'No finding can raise an alert. See: kubectl --namespace tools logs deployment/trustmap'
              dashboard_url: http://127.0.0.1:8509/
