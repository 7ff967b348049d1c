# Prometheus rules for replicas scraped as job="facedown". docs/operate.md says what to do about each.
groups:
  - name: facedown
    rules:
      - alert: FacedownDown
        expr: sum by (namespace) (up{job="facedown"}) == 0 or absent(up{job="facedown"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica answers.

      - alert: FacedownStoreDown
        expr: facedown_store_up{job="facedown"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the store."

      - alert: FacedownCallsFailing
        expr: |
          sum by (namespace) (rate(facedown_calls_total{job="facedown", code=~"UNAVAILABLE|INTERNAL"}[5m]))
            / sum by (namespace) (rate(facedown_calls_total{job="facedown"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of calls fail on the server's side.

      - alert: FacedownStoreUnusable
        expr: facedown_store_usable{job="facedown"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is unready, because of its clock or a damaged file."

      - alert: FacedownStoreVolatile
        expr: max by (namespace) (facedown_store_volatile{job="facedown"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Redis would lose tables in a crash, or evict them.

      # A reason's series appears with its first refusal, which increase() does not count.
      - alert: FacedownStoreRefuses
        expr: |
          sum by (namespace, reason) (
            increase(facedown_store_refusals_total{job="facedown"}[10m]) > 0
            or facedown_store_refusals_total{job="facedown"}
              unless facedown_store_refusals_total{job="facedown"} offset 10m
          )
        labels: {severity: warning}
        annotations:
          summary: "The store refused a request: {{ $labels.reason }}."

      # A code's series appears with its first call, which increase() does not count.
      - alert: FacedownFaults
        expr: |
          sum by (namespace) (
            increase(facedown_calls_total{job="facedown", code="INTERNAL"}[10m]) > 0
            or facedown_calls_total{job="facedown", code="INTERNAL"}
              unless facedown_calls_total{job="facedown", code="INTERNAL"} offset 10m
          )
        labels: {severity: warning}
        annotations:
          summary: A call met a fault in the server.

      - alert: FacedownDueFailures
        expr: sum by (namespace) (increase(facedown_due_failures_total{job="facedown"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A deadline or a bot's turn met a fault in the server.

      # The window is over an hour, which is how long a failing table may wait between its posts.
      - alert: FacedownWebhooksFailing
        expr: |
          sum by (namespace) (increase(facedown_webhook_failures_total{job="facedown"}[65m])) > 0
          and max by (namespace) (facedown_webhook_backlog{job="facedown"}) > 0
          unless sum by (namespace) (increase(facedown_webhook_deliveries_total{job="facedown"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Webhooks are owed, and none gets through.

      # Every replica reports the whole store's backlog.
      - alert: FacedownWebhookBacklog
        expr: max by (namespace) (facedown_webhook_backlog{job="facedown"}) > 500
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 500 tables are owed a webhook.

      - alert: FacedownLimitsReached
        expr: |
          sum by (namespace) (rate(facedown_calls_total{job="facedown", code="RESOURCE_EXHAUSTED"}[5m]))
            / sum by (namespace) (rate(facedown_calls_total{job="facedown"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of calls are refused at a limit.

      - alert: FacedownSlowCalls
        expr: |
          histogram_quantile(0.99,
            sum by (namespace, le) (rate(facedown_call_seconds_bucket{job="facedown"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One call in a hundred takes over 250 ms.

      - alert: FacedownSlowStore
        expr: |
          histogram_quantile(0.99,
            sum by (namespace, le) (rate(facedown_store_seconds_bucket{job="facedown"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One request in a hundred waits over 100 ms for the store.

      - alert: FacedownClockLate
        expr: |
          histogram_quantile(0.99,
            sum by (namespace, le) (rate(facedown_due_lag_seconds_bucket{job="facedown"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Deadlines and bots' turns fire over a second late.

      - alert: FacedownReplicaOverloaded
        expr: histogram_quantile(0.99, rate(facedown_event_loop_lag_seconds_bucket{job="facedown"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The event loop of {{ $labels.instance }} runs over 100 ms late."

      - alert: FacedownReplicaRestarting
        expr: changes(process_start_time_seconds{job="facedown"}[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting."
