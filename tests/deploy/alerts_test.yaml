# For `promtool test rules`. In each case namespace "bad" is past the threshold and "good" just short of it.
rule_files: [../../deploy/helm/facedown/monitoring/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: all replicas down, but not one of two
    interval: 1m
    input_series:
      - {series: 'up{job="facedown", namespace="bad", instance="a"}', values: "0x10"}
      - {series: 'up{job="facedown", namespace="good", instance="a"}', values: "0x10"}
      - {series: 'up{job="facedown", namespace="good", instance="b"}', values: "1x10"}
    alert_rule_test:
      - {alertname: FacedownDown, eval_time: 1m}
      - alertname: FacedownDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: bad}
            exp_annotations: {summary: No replica answers.}

  - name: no replica is scraped at all
    interval: 1m
    alert_rule_test:
      - alertname: FacedownDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: facedown}
            exp_annotations: {summary: No replica answers.}

  - name: an outage of the store, but not a failover
    interval: 1m
    input_series:
      - {series: 'facedown_store_up{job="facedown", instance="bad"}', values: "1 0 0"}
      - {series: 'facedown_store_up{job="facedown", instance="good"}', values: "1 1 0"}
    alert_rule_test:
      - alertname: FacedownStoreDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, job: facedown, instance: bad}
            exp_annotations: {summary: bad cannot reach the store.}

  - name: a Redis that could lose tables, but not one whose standby restarts
    interval: 1m
    input_series:
      - {series: 'facedown_store_volatile{job="facedown", namespace="bad"}', values: "1x12"}
      - {series: 'facedown_store_volatile{job="facedown", namespace="good"}', values: "0x4 1x7"}
    alert_rule_test:
      - alertname: FacedownStoreVolatile
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad}
            exp_annotations: {summary: "Redis would lose tables in a crash, or evict them."}

  - name: failed and limited calls, but not the callers' own mistakes
    interval: 1m
    input_series:
      - {series: 'facedown_calls_total{job="facedown", namespace="bad", code="OK"}', values: "0+88x20"}
      - {series: 'facedown_calls_total{job="facedown", namespace="bad", code="UNAVAILABLE"}', values: "0+6x20"}
      - {series: 'facedown_calls_total{job="facedown", namespace="bad", code="RESOURCE_EXHAUSTED"}', values: "0+6x20"}
      - {series: 'facedown_calls_total{job="facedown", namespace="good", code="NOT_FOUND"}', values: "0+92x20"}
      - {series: 'facedown_calls_total{job="facedown", namespace="good", code="UNAVAILABLE"}', values: "0+4x20"}
      - {series: 'facedown_calls_total{job="facedown", namespace="good", code="RESOURCE_EXHAUSTED"}', values: "0+4x20"}
    alert_rule_test:
      - alertname: FacedownCallsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: bad}
            exp_annotations: {summary: Over 5% of calls fail on the server's side.}
      - alertname: FacedownLimitsReached
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad}
            exp_annotations: {summary: Over 5% of calls are refused at a limit.}

  - name: a replica's first fault, a later one, but not an old one
    interval: 1m
    input_series:
      - {series: 'facedown_calls_total{job="facedown", namespace="first", code="INTERNAL"}', values: "_x18 1x5"}
      - {series: 'facedown_calls_total{job="facedown", namespace="later", code="INTERNAL"}', values: "1x17 2x5"}
      - {series: 'facedown_calls_total{job="facedown", namespace="good", code="INTERNAL"}', values: "1x25"}
      - {series: 'facedown_due_failures_total{job="facedown", namespace="bad"}', values: "0x17 1x5"}
      - {series: 'facedown_due_failures_total{job="facedown", namespace="good"}', values: "0 1x25"}
    alert_rule_test:
      - alertname: FacedownFaults
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: first}
            exp_annotations: {summary: A call met a fault in the server.}
          - exp_labels: {severity: warning, namespace: later}
            exp_annotations: {summary: A call met a fault in the server.}
      - alertname: FacedownDueFailures
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad}
            exp_annotations: {summary: A deadline or a bot's turn met a fault in the server.}

  - name: restarts
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="facedown", instance="bad"}', values: "1 2 3 4x10"}
      - {series: 'process_start_time_seconds{job="facedown", instance="good"}', values: "1 2 3x10"}
    alert_rule_test:
      - alertname: FacedownReplicaRestarting
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: facedown, instance: bad}
            exp_annotations: {summary: bad keeps restarting.}

  - name: slow calls
    interval: 1m
    input_series:
      - {series: 'facedown_call_seconds_bucket{job="facedown", namespace="bad", le="0.25"}', values: "0+980x20"}
      - {series: 'facedown_call_seconds_bucket{job="facedown", namespace="bad", le="0.5"}', values: "0+1000x20"}
      - {series: 'facedown_call_seconds_bucket{job="facedown", namespace="bad", le="+Inf"}', values: "0+1000x20"}
      - {series: 'facedown_call_seconds_bucket{job="facedown", namespace="good", le="0.25"}', values: "0+995x20"}
      - {series: 'facedown_call_seconds_bucket{job="facedown", namespace="good", le="0.5"}', values: "0+1000x20"}
      - {series: 'facedown_call_seconds_bucket{job="facedown", namespace="good", le="+Inf"}', values: "0+1000x20"}
    alert_rule_test:
      - alertname: FacedownSlowCalls
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad}
            exp_annotations: {summary: One call in a hundred takes over 250 ms.}

  - name: a slow store
    interval: 1m
    input_series:
      - {series: 'facedown_store_seconds_bucket{job="facedown", namespace="bad", le="0.1"}', values: "0+980x20"}
      - {series: 'facedown_store_seconds_bucket{job="facedown", namespace="bad", le="0.25"}', values: "0+1000x20"}
      - {series: 'facedown_store_seconds_bucket{job="facedown", namespace="bad", le="+Inf"}', values: "0+1000x20"}
      - {series: 'facedown_store_seconds_bucket{job="facedown", namespace="good", le="0.1"}', values: "0+995x20"}
      - {series: 'facedown_store_seconds_bucket{job="facedown", namespace="good", le="0.25"}', values: "0+1000x20"}
      - {series: 'facedown_store_seconds_bucket{job="facedown", namespace="good", le="+Inf"}', values: "0+1000x20"}
    alert_rule_test:
      - alertname: FacedownSlowStore
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad}
            exp_annotations: {summary: One request in a hundred waits over 100 ms for the store.}

  - name: a late clock
    interval: 1m
    input_series:
      - {series: 'facedown_due_lag_seconds_bucket{job="facedown", namespace="bad", le="1.0"}', values: "0+980x20"}
      - {series: 'facedown_due_lag_seconds_bucket{job="facedown", namespace="bad", le="2.5"}', values: "0+1000x20"}
      - {series: 'facedown_due_lag_seconds_bucket{job="facedown", namespace="bad", le="+Inf"}', values: "0+1000x20"}
      - {series: 'facedown_due_lag_seconds_bucket{job="facedown", namespace="good", le="1.0"}', values: "0+995x20"}
      - {series: 'facedown_due_lag_seconds_bucket{job="facedown", namespace="good", le="2.5"}', values: "0+1000x20"}
      - {series: 'facedown_due_lag_seconds_bucket{job="facedown", namespace="good", le="+Inf"}', values: "0+1000x20"}
    alert_rule_test:
      - alertname: FacedownClockLate
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad}
            exp_annotations: {summary: Deadlines and bots' turns fire over a second late.}

  - name: a late event loop
    interval: 1m
    input_series:
      - {series: 'facedown_event_loop_lag_seconds_bucket{job="facedown", instance="bad", le="0.1"}', values: "0+980x20"}
      - {series: 'facedown_event_loop_lag_seconds_bucket{job="facedown", instance="bad", le="0.25"}', values: "0+1000x20"}
      - {series: 'facedown_event_loop_lag_seconds_bucket{job="facedown", instance="bad", le="+Inf"}', values: "0+1000x20"}
      - {series: 'facedown_event_loop_lag_seconds_bucket{job="facedown", instance="good", le="0.1"}', values: "0+995x20"}
      - {series: 'facedown_event_loop_lag_seconds_bucket{job="facedown", instance="good", le="0.25"}', values: "0+1000x20"}
      - {series: 'facedown_event_loop_lag_seconds_bucket{job="facedown", instance="good", le="+Inf"}', values: "0+1000x20"}
    alert_rule_test:
      - alertname: FacedownReplicaOverloaded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: facedown, instance: bad}
            exp_annotations: {summary: The event loop of bad runs over 100 ms late.}

  - name: a replica that stays unusable, but not one whose clock was soon put right
    interval: 1m
    input_series:
      - {series: 'facedown_store_usable{job="facedown", instance="bad"}', values: "1 0 0 0"}
      - {series: 'facedown_store_usable{job="facedown", instance="good"}', values: "1 1 1 0"}
    alert_rule_test:
      - alertname: FacedownStoreUnusable
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: facedown, instance: bad}
            exp_annotations: {summary: "bad is unready, because of its clock or a damaged file."}

  - name: the first refusal for a reason, but not an old one
    interval: 1m
    input_series:
      - {series: 'facedown_store_refusals_total{job="facedown", namespace="bad", reason="out_of_memory"}', values: "_x15 1x5"}
      - {series: 'facedown_store_refusals_total{job="facedown", namespace="good", reason="busy"}', values: "9x20"}
    alert_rule_test:
      - alertname: FacedownStoreRefuses
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad, reason: out_of_memory}
            exp_annotations: {summary: "The store refused a request: out_of_memory."}

  - name: a dead receiver between one table's repeats, but not one that refuses only some posts
    interval: 1m
    input_series:
      - {series: 'facedown_webhook_backlog{job="facedown", namespace="bad"}', values: "0 1x60"}
      - {series: 'facedown_webhook_failures_total{job="facedown", namespace="bad"}', values: "0 9x60"}
      - {series: 'facedown_webhook_deliveries_total{job="facedown", namespace="bad"}', values: "5x61"}
      - {series: 'facedown_webhook_backlog{job="facedown", namespace="good"}', values: "0 1x60"}
      - {series: 'facedown_webhook_failures_total{job="facedown", namespace="good"}', values: "0 9x60"}
      - {series: 'facedown_webhook_deliveries_total{job="facedown", namespace="good"}', values: "5+1x61"}
    alert_rule_test:
      - {alertname: FacedownWebhooksFailing, eval_time: 10m}
      - alertname: FacedownWebhooksFailing
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad}
            exp_annotations: {summary: "Webhooks are owed, and none gets through."}

  - name: a backlog, which is not summed over replicas
    interval: 1m
    input_series:
      - {series: 'facedown_webhook_backlog{job="facedown", namespace="bad", instance="a"}', values: "501x20"}
      - {series: 'facedown_webhook_backlog{job="facedown", namespace="good", instance="a"}', values: "500x20"}
      - {series: 'facedown_webhook_backlog{job="facedown", namespace="good", instance="b"}', values: "500x20"}
    alert_rule_test:
      - alertname: FacedownWebhookBacklog
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: bad}
            exp_annotations: {summary: Over 500 tables are owed a webhook.}
