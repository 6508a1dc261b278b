rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'sayso_build_info{instance="a"}', values: 1+0x10}
      - {series: 'sayso_store_up{instance="a"}', values: 1 1 0 1 1 0 0 0}
    alert_rule_test:
      - {eval_time: 3m, alertname: SaysoStoreAway, exp_alerts: []}
      - {eval_time: 7m, alertname: SaysoDown, exp_alerts: []}
      - eval_time: 7m
        alertname: SaysoStoreAway
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: A replica cannot write to its store, and denies every call.
              runbook: docs/runbook.md#the-store-is-away
