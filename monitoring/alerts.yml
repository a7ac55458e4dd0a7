# Prometheus rules for Teslim. docs/on-call.md says what to do for each alert.
# They take the processes of one installation to be scraped as job="teslim".
groups:
  - name: teslim
    rules:
      - alert: TeslimDown
        expr: absent(up{job="teslim"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No Teslim process gives its metrics. The processes are down, or the database is.
          runbook: docs/on-call.md#teslimdown

      - alert: TeslimProcessDown
        expr: up{job="teslim"} == 0 and on (job) up{job="teslim"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} gives no metrics, while other processes do.'
          runbook: docs/on-call.md#teslimprocessdown

      - alert: TeslimNoWorker
        expr: max by (job) (teslim_live_workers) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is running, so nothing is delivered.
          runbook: docs/on-call.md#teslimnoworker

      - alert: TeslimCannotWrite
        expr: max by (job, cause) (teslim_database_write_fault) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'The database refuses writes: {{ $labels.cause }}.'
          runbook: docs/on-call.md#teslimcannotwrite

      - alert: TeslimNodeDown
        expr: max by (job) (teslim_database_nodes_down) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'Nodes of the database cluster that do not answer: {{ $value }}. Their applications wait.'
          runbook: docs/on-call.md#teslimnodedown

      - alert: TeslimLate
        expr: max by (job) (teslim_late_work_age_seconds) > 60 unless max by (job) (teslim_live_workers) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Teslim is {{ $value | humanizeDuration }} late with work that no receiver holds up.
          runbook: docs/on-call.md#teslimlate

      - alert: TeslimFaults
        expr: sum by (job, work) (rate(teslim_faults_total[2m])) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'Teslim keeps meeting faults of its own in its work: {{ $labels.work }}.'
          runbook: docs/on-call.md#teslimfaults

      - alert: TeslimSaturated
        expr: rate(teslim_thread_busy_seconds_total[5m]) > 0.9
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} has no time to spare.'
          runbook: docs/on-call.md#teslimsaturated

      - alert: TeslimUnstoredMessages
        expr: max by (job) (teslim_unstored_messages) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Messages that were committed from SQL could not be stored: {{ $value }}.'
          runbook: docs/on-call.md#teslimunstoredmessages

      - alert: TeslimMostAttemptsFail
        expr: >
          sum by (job) (rate(teslim_attempts_total{outcome=~"dns|refused|reset|timeout|tls|blocked"}[10m]))
          / sum by (job) (rate(teslim_attempts_total[10m])) > 0.9
          and sum by (job) (increase(teslim_attempts_total[10m])) >= 100
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Nine attempts in ten reach no receiver. The way out of your network may be broken.
          runbook: docs/on-call.md#teslimmostattemptsfail

      - alert: TeslimOperationalEndpointFailing
        expr: max by (job) (teslim_failing_operational_endpoints) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Operational webhooks are not arriving at one of your own endpoints.
          runbook: docs/on-call.md#teslimoperationalendpointfailing

      - alert: TeslimHoldForgotten
        expr: max by (job) (teslim_holds) > 0
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: Deliveries have been on hold for six hours.
          runbook: docs/on-call.md#teslimholdforgotten
