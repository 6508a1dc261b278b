groups:
  - name: sayso
    rules:
      - alert: SaysoDown
        expr: absent(sayso_build_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica is being scraped, so agents' calls may all be denied.
          runbook: docs/runbook.md#restarts-and-upgrades
      - alert: SaysoStoreAway
        expr: sayso_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A replica cannot write to its store, and denies every call.
          runbook: docs/runbook.md#the-store-is-away
      - alert: SaysoUnrecordedDenies
        expr: sum(increase(sayso_decisions_unrecorded_total[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Calls were denied without a record.
          runbook: docs/runbook.md#the-store-is-away
      - alert: SaysoPolicyNotLoaded
        expr: max(sayso_policy_load_failed) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The latest edit of the policy does not load, and the old one still runs.
          runbook: docs/runbook.md#a-policy-edit-did-not-load
      - alert: SaysoRuleErrors
        expr: sum(rate(sayso_decisions_total{decided_by="error"}[10m])) / sum(rate(sayso_decisions_total[10m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of calls are denied by a fault.
          runbook: docs/runbook.md#everything-is-denied-or-asked-after-an-edit
      - alert: SaysoNobodyAnswers
        expr: sum(increase(sayso_decisions_total{decided_by=~"timeout|no_approver"}[30m])) > 5
        labels: {severity: warning}
        annotations:
          summary: Agents' questions are going unanswered.
          runbook: docs/runbook.md#nobody-answers
      - alert: SaysoSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(sayso_decision_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One call in a hundred waits more than 100 ms for the rules.
          runbook: docs/runbook.md#calls-are-slow
      - alert: SaysoObserveMode
        expr: max(sayso_observe_mode) == 1
        for: 24h
        labels: {severity: info}
        annotations:
          summary: Verdicts have not been enforced for a day.
      - alert: SaysoCertificateExpires
        expr: min(sayso_tls_expiry_timestamp_seconds) - time() < 7 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The certificate expires within a week.
          runbook: docs/runbook.md#a-certificate-is-about-to-expire
