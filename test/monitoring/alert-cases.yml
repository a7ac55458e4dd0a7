# For `promtool test rules`. A check with no `exp_alerts` expects silence.
rule_files: [../../monitoring/alerts.yml]
tests:
  - name: one process that is down warns, and all of them page
    interval: 1m
    input_series:
      - { series: 'up{job="teslim",instance="a"}', values: 0x20 }
      - { series: 'up{job="teslim",instance="b"}', values: 1x10 0x9 }
    alert_rule_test:
      - { alertname: TeslimDown, eval_time: 10m }
      - alertname: TeslimProcessDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { job: teslim, severity: warning, instance: a }
            exp_annotations:
              summary: 'a gives no metrics, while other processes do.'
              runbook: docs/on-call.md#teslimprocessdown
      - { alertname: TeslimProcessDown, eval_time: 15m }
      - alertname: TeslimDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 'No Teslim process gives its metrics. The processes are down, or the database is.'
              runbook: docs/on-call.md#teslimdown

  - name: a restart of the worker is quiet, and its loss is one page
    interval: 1m
    input_series:
      - { series: 'teslim_live_workers{job="teslim",instance="a"}', values: 1 0 1 1 0x16 }
      - { series: 'teslim_late_work_age_seconds{job="teslim",instance="a"}', values: 0 0 0 0 0+60x16 }
    alert_rule_test:
      - { alertname: TeslimNoWorker, eval_time: 3m }
      - alertname: TeslimNoWorker
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: teslim, severity: critical }
            exp_annotations:
              summary: 'No worker is running, so nothing is delivered.'
              runbook: docs/on-call.md#teslimnoworker
      - { alertname: TeslimLate, eval_time: 20m }

  - name: lateness pages once it lasts
    interval: 1m
    input_series:
      - { series: 'teslim_live_workers{job="teslim",instance="a"}', values: 1x20 }
      - { series: 'teslim_late_work_age_seconds{job="teslim",instance="a"}', values: 0 900 0 0 120x16 }
    alert_rule_test:
      - { alertname: TeslimLate, eval_time: 6m }
      - alertname: TeslimLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: { job: teslim, severity: critical }
            exp_annotations:
              summary: 'Teslim is 2m 0s late with work that no receiver holds up.'
              runbook: docs/on-call.md#teslimlate

  - name: a full disk is one page for all processes
    interval: 1m
    input_series:
      - { series: 'teslim_database_write_fault{job="teslim",instance="a",cause="disk-full"}', values: 0 0 1x5 }
      - { series: 'teslim_database_write_fault{job="teslim",instance="b",cause="disk-full"}', values: 0 0 1x5 }
    alert_rule_test:
      - { alertname: TeslimCannotWrite, eval_time: 1m }
      - alertname: TeslimCannotWrite
        eval_time: 4m
        exp_alerts:
          - exp_labels: { job: teslim, severity: critical, cause: disk-full }
            exp_annotations:
              summary: 'The database refuses writes: disk-full.'
              runbook: docs/on-call.md#teslimcannotwrite

  - name: a node of the cluster is down
    interval: 1m
    input_series:
      - { series: 'teslim_database_nodes_down{job="teslim",instance="a"}', values: 0 0 1x5 }
      - { series: 'teslim_database_nodes_down{job="teslim",instance="b"}', values: 0 0 1x5 }
    alert_rule_test:
      - { alertname: TeslimNodeDown, eval_time: 2m }
      - alertname: TeslimNodeDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { job: teslim, severity: critical }
            exp_annotations:
              summary: 'Nodes of the database cluster that do not answer: 1. Their applications wait.'
              runbook: docs/on-call.md#teslimnodedown

  - name: one fault is quiet, and a run of them pages
    interval: 1m
    input_series:
      - { series: 'teslim_faults_total{job="teslim",instance="a",work="api"}', values: 0 1x9 2+5x10 }
    alert_rule_test:
      - { alertname: TeslimFaults, eval_time: 7m }
      - alertname: TeslimFaults
        eval_time: 20m
        exp_alerts:
          - exp_labels: { job: teslim, severity: critical, work: api }
            exp_annotations:
              summary: 'Teslim keeps meeting faults of its own in its work: api.'
              runbook: docs/on-call.md#teslimfaults

  - name: only the process that is always busy is saturated
    interval: 1m
    input_series:
      - { series: 'teslim_thread_busy_seconds_total{job="teslim",instance="a"}', values: 0+59x30 }
      - { series: 'teslim_thread_busy_seconds_total{job="teslim",instance="b"}', values: 0+40x30 }
    alert_rule_test:
      - { alertname: TeslimSaturated, eval_time: 10m }
      - alertname: TeslimSaturated
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: teslim, severity: warning, instance: a }
            exp_annotations:
              summary: 'a has no time to spare.'
              runbook: docs/on-call.md#teslimsaturated

  - name: a broken way out warns
    interval: 1m
    input_series:
      - { series: 'teslim_attempts_total{job="teslim",instance="a",outcome="dns"}', values: 0+50x30 }
      - { series: 'teslim_attempts_total{job="teslim",instance="a",outcome="reset"}', values: 0+50x30 }
      - { series: 'teslim_attempts_total{job="teslim",instance="a",outcome="success"}', values: 0+1x30 }
    alert_rule_test:
      - alertname: TeslimMostAttemptsFail
        eval_time: 30m
        exp_alerts:
          - exp_labels: { job: teslim, severity: warning }
            exp_annotations:
              summary: 'Nine attempts in ten reach no receiver. The way out of your network may be broken.'
              runbook: docs/on-call.md#teslimmostattemptsfail

  - name: one dead receiver in a quiet installation does not
    interval: 1m
    input_series:
      - { series: 'teslim_attempts_total{job="teslim",instance="a",outcome="refused"}', values: 0+1x30 }
    alert_rule_test:
      - { alertname: TeslimMostAttemptsFail, eval_time: 30m }

  - name: what waits for a person warns in its own time
    interval: 1m
    input_series:
      - { series: 'teslim_unstored_messages{job="teslim",instance="a"}', values: 2x400 }
      - { series: 'teslim_failing_operational_endpoints{job="teslim",instance="a"}', values: 1x400 }
      - { series: 'teslim_holds{job="teslim",instance="a"}', values: 1x400 }
    alert_rule_test:
      - alertname: TeslimUnstoredMessages
        eval_time: 6m
        exp_alerts:
          - exp_labels: { job: teslim, severity: warning }
            exp_annotations:
              summary: 'Messages that were committed from SQL could not be stored: 2.'
              runbook: docs/on-call.md#teslimunstoredmessages
      - { alertname: TeslimOperationalEndpointFailing, eval_time: 14m }
      - alertname: TeslimOperationalEndpointFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job: teslim, severity: warning }
            exp_annotations:
              summary: 'Operational webhooks are not arriving at one of your own endpoints.'
              runbook: docs/on-call.md#teslimoperationalendpointfailing
      - { alertname: TeslimHoldForgotten, eval_time: 5h }
      - alertname: TeslimHoldForgotten
        eval_time: 6h5m
        exp_alerts:
          - exp_labels: { job: teslim, severity: warning }
            exp_annotations:
              summary: 'Deliveries have been on hold for six hours.'
              runbook: docs/on-call.md#teslimholdforgotten
