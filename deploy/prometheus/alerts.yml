groups:
  - name: jdrift
    rules:
      - alert: JdriftDrifting
        # The verdict already allows for being checked all the time, so this needs no `for`.
        expr: |
          (jdrift_drift_cause{cause!="worse adapter"} == 1) * ignoring (cause) group_left jdrift_drift_drop_ratio
        labels: {severity: warning}
        annotations:
          summary: "Completions at Java {{ $labels.java }} are {{ $value | humanizePercentage }} short of their like: {{ $labels.cause }}."
          description: Run `jdrift drift`, which names the command that should help.
      - alert: JdriftAdapterWorse
        expr: jdrift_adapter_worse == 1
        labels: {severity: warning}
        annotations:
          summary: The adapter for Java {{ $labels.java }} is worse than what it replaced.
          description: Run `jdrift drift`, which gives the command that rolls it back.
      - alert: JdriftFailing
        expr: |
          sum without (java, site) (increase(jdrift_errors_total[30m]))
            > 5 + 0.05 * sum without (java, site) (increase(jdrift_requests_total[30m]))
        labels: {severity: warning}
        annotations:
          summary: Requests are failing or being refused.
          description: The status bar and the log say why.
      - alert: JdriftSlow
        expr: |
          histogram_quantile(0.5, sum without (java, stage) (rate(jdrift_latency_seconds_bucket{stage="total"}[30m]))) > 1
        for: 15m
        labels: {severity: info}
        annotations:
          summary: Half of all requests take over a second.
          description: Run `jdrift model check`.
      - alert: JdriftStoreUnreadable
        expr: jdrift_store_readable == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The event store cannot be read, so drift would go unseen.
          description: Run `jdrift drift` to see why.
