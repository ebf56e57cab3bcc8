rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'jdrift_drift_cause{java="8",cause="newer java"}', values: 0x60}
      - {series: 'jdrift_drift_cause{java="17",cause="newer java"}', values: 0x29 1x30}
      - {series: 'jdrift_drift_cause{java="17",cause="harder code"}', values: 0x60}
      - {series: 'jdrift_drift_drop_ratio{java="8"}', values: 0.02x60}
      - {series: 'jdrift_drift_drop_ratio{java="17"}', values: 0.14x60}
      - {series: 'jdrift_adapter_worse{java="17"}', values: 0x29 1x30}
      - {series: 'jdrift_store_readable', values: 1x29 0x30}
      - {series: 'jdrift_requests_total{java="17",site="block"}', values: 0+10x60}
      - {series: 'jdrift_errors_total{java="unknown",site="none"}', values: 0x29 0+5x30}
      - {series: 'jdrift_latency_seconds_bucket{java="17",stage="total",le="1.0"}', values: 0+10x20 200x39}
      - {series: 'jdrift_latency_seconds_bucket{java="17",stage="total",le="2.5"}', values: 0+10x60}
      - {series: 'jdrift_latency_seconds_bucket{java="17",stage="total",le="+Inf"}', values: 0+10x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 59m
        exp_samples:
          - {labels: '{alertname="JdriftDrifting"}', value: 1}
          - {labels: '{alertname="JdriftAdapterWorse"}', value: 1}
          - {labels: '{alertname="JdriftFailing"}', value: 1}
          - {labels: '{alertname="JdriftSlow"}', value: 1}
          - {labels: '{alertname="JdriftStoreUnreadable"}', value: 1}
    alert_rule_test:
      - eval_time: 31m
        alertname: JdriftDrifting
        exp_alerts:
          - exp_labels: {java: "17", cause: newer java, severity: warning}
            exp_annotations:
              summary: "Completions at Java 17 are 14% short of their like: newer java."
              description: Run `jdrift drift`, which names the command that should help.
