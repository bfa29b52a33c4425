# Generated. For other thresholds or labels, see: npx ratewatch dashboards --help
apiVersion: 1
groups:
  - orgId: 1
    folder: ratewatch
    name: ratewatch
    interval: 30s
    rules:
      - uid: rw-token-limit-near
        title: RatewatchTokenLimitNear
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                max by (ratewatch_pool, ratewatch_limit_kind) (
                  (sum by (ratewatch_pool, ratewatch_limit_kind) (
                    last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens"}[1m] offset 15s) - last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens"}[1h] offset 75s) >= 0
                    or last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens"}[1m] offset 15s)
                  ) / (max by (ratewatch_pool, ratewatch_limit_kind) (ratewatch_limit_size{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens", ratewatch_limit_window="minute"}) > 0))
                  or (1 - ratewatch_limit_remaining{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens", ratewatch_limit_window="minute"} / (ratewatch_limit_size{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens", ratewatch_limit_window="minute"} > 0)
                  and on (job, instance, ratewatch_pool) sum by (job, instance, ratewatch_pool) (
                    last_over_time(ratewatch_attempts_total[2m]) - last_over_time(ratewatch_attempts_total[1h] offset 2m) >= 0
                    or last_over_time(ratewatch_attempts_total[2m])
                  ) > 0)
                ) >= 0.7
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 2m
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: A pool is near its limit on tokens per minute.
          description: Pool {{ or $labels.ratewatch_pool "(none)" }} is using {{ humanizePercentage $values.A.Value }} of its limit on {{ or $labels.ratewatch_limit_kind "(none)" }} per minute.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchtokenlimitnear
      - uid: rw-token-limit-near-critical
        title: RatewatchTokenLimitNear (critical)
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                max by (ratewatch_pool, ratewatch_limit_kind) (
                  (sum by (ratewatch_pool, ratewatch_limit_kind) (
                    last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens"}[1m] offset 15s) - last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens"}[1h] offset 75s) >= 0
                    or last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens"}[1m] offset 15s)
                  ) / (max by (ratewatch_pool, ratewatch_limit_kind) (ratewatch_limit_size{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens", ratewatch_limit_window="minute"}) > 0))
                  or (1 - ratewatch_limit_remaining{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens", ratewatch_limit_window="minute"} / (ratewatch_limit_size{ratewatch_limit_kind=~"tokens|input_tokens|output_tokens", ratewatch_limit_window="minute"} > 0)
                  and on (job, instance, ratewatch_pool) sum by (job, instance, ratewatch_pool) (
                    last_over_time(ratewatch_attempts_total[2m]) - last_over_time(ratewatch_attempts_total[1h] offset 2m) >= 0
                    or last_over_time(ratewatch_attempts_total[2m])
                  ) > 0)
                ) >= 0.9
                unless on (ratewatch_pool) (sum by (ratewatch_pool) (
                  last_over_time(ratewatch_protection_actions_total{ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}[5m]) - last_over_time(ratewatch_protection_actions_total{ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_protection_actions_total{ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}[5m])
                ) / (sum by (ratewatch_pool) (
                  last_over_time(ratewatch_attempts_total[5m]) - last_over_time(ratewatch_attempts_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_attempts_total[5m])
                ) > 0)) >= 0.9
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 2m
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: A pool is about to reach its limit on tokens per minute, and nothing paces it.
          description: Pool {{ or $labels.ratewatch_pool "(none)" }} is using {{ humanizePercentage $values.A.Value }} of its limit on {{ or $labels.ratewatch_limit_kind "(none)" }} per minute.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchtokenlimitnear
      - uid: rw-request-limit-near
        title: RatewatchRequestLimitNear
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                max by (ratewatch_pool, ratewatch_limit_kind) (
                  (sum by (ratewatch_pool, ratewatch_limit_kind) (
                    last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind="requests"}[1m] offset 15s) - last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind="requests"}[1h] offset 75s) >= 0
                    or last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind="requests"}[1m] offset 15s)
                  ) / (max by (ratewatch_pool, ratewatch_limit_kind) (ratewatch_limit_size{ratewatch_limit_kind="requests", ratewatch_limit_window="minute"}) > 0))
                  or (1 - ratewatch_limit_remaining{ratewatch_limit_kind="requests", ratewatch_limit_window="minute"} / (ratewatch_limit_size{ratewatch_limit_kind="requests", ratewatch_limit_window="minute"} > 0)
                  and on (job, instance, ratewatch_pool) sum by (job, instance, ratewatch_pool) (
                    last_over_time(ratewatch_attempts_total[2m]) - last_over_time(ratewatch_attempts_total[1h] offset 2m) >= 0
                    or last_over_time(ratewatch_attempts_total[2m])
                  ) > 0)
                ) >= 0.7
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 2m
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: A pool is near its limit on requests per minute.
          description: Pool {{ or $labels.ratewatch_pool "(none)" }} is using {{ humanizePercentage $values.A.Value }} of its limit on {{ or $labels.ratewatch_limit_kind "(none)" }} per minute.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchrequestlimitnear
      - uid: rw-request-limit-near-critical
        title: RatewatchRequestLimitNear (critical)
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                max by (ratewatch_pool, ratewatch_limit_kind) (
                  (sum by (ratewatch_pool, ratewatch_limit_kind) (
                    last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind="requests"}[1m] offset 15s) - last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind="requests"}[1h] offset 75s) >= 0
                    or last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind="requests"}[1m] offset 15s)
                  ) / (max by (ratewatch_pool, ratewatch_limit_kind) (ratewatch_limit_size{ratewatch_limit_kind="requests", ratewatch_limit_window="minute"}) > 0))
                  or (1 - ratewatch_limit_remaining{ratewatch_limit_kind="requests", ratewatch_limit_window="minute"} / (ratewatch_limit_size{ratewatch_limit_kind="requests", ratewatch_limit_window="minute"} > 0)
                  and on (job, instance, ratewatch_pool) sum by (job, instance, ratewatch_pool) (
                    last_over_time(ratewatch_attempts_total[2m]) - last_over_time(ratewatch_attempts_total[1h] offset 2m) >= 0
                    or last_over_time(ratewatch_attempts_total[2m])
                  ) > 0)
                ) >= 0.9
                unless on (ratewatch_pool) (sum by (ratewatch_pool) (
                  last_over_time(ratewatch_protection_actions_total{ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}[5m]) - last_over_time(ratewatch_protection_actions_total{ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_protection_actions_total{ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}[5m])
                ) / (sum by (ratewatch_pool) (
                  last_over_time(ratewatch_attempts_total[5m]) - last_over_time(ratewatch_attempts_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_attempts_total[5m])
                ) > 0)) >= 0.9
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 2m
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: A pool is about to reach its limit on requests per minute, and nothing paces it.
          description: Pool {{ or $labels.ratewatch_pool "(none)" }} is using {{ humanizePercentage $values.A.Value }} of its limit on {{ or $labels.ratewatch_limit_kind "(none)" }} per minute.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchrequestlimitnear
      - uid: rw-queue-wait-long-critical
        title: RatewatchQueueWaitLong (critical)
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (histogram_quantile(0.95, sum by (le, ratewatch_pool) (
                  last_over_time(ratewatch_queue_wait_seconds_bucket{ratewatch_protection_mode="enforce", ratewatch_priority=~"high|normal"}[5m]) - last_over_time(ratewatch_queue_wait_seconds_bucket{ratewatch_protection_mode="enforce", ratewatch_priority=~"high|normal"}[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_queue_wait_seconds_bucket{ratewatch_protection_mode="enforce", ratewatch_priority=~"high|normal"}[5m])
                )) >= 0) > 30
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 5m
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
        annotations:
          summary: Calls wait long for the budget of a paced pool.
          description: One call in 20 waits more than {{ humanize $values.A.Value }} seconds for pool {{ or $labels.ratewatch_pool "(none)" }}.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchqueuewaitlong
      - uid: rw-limit-unknown
        title: RatewatchLimitUnknown
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sum by (ratewatch_pool) (
                  last_over_time(ratewatch_attempts_total{ratewatch_attempt_outcome="ok"}[10m]) - last_over_time(ratewatch_attempts_total{ratewatch_attempt_outcome="ok"}[1h] offset 10m) >= 0
                  or last_over_time(ratewatch_attempts_total{ratewatch_attempt_outcome="ok"}[10m])
                ) > 0
                unless max by (ratewatch_pool) (last_over_time(ratewatch_limit_size[1h])))
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 2m
        noDataState: OK
        execErrState: Error
        labels:
          severity: info
        annotations:
          summary: A pool has traffic and no known limit, so the limit alerts are blind to it.
          description: No limit is known for pool {{ or $labels.ratewatch_pool "(none)" }}. Set one under "limits" in ratewatch.yaml.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchlimitunknown
      - uid: rw-dead-letters
        title: RatewatchDeadLetters
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: max by (ratewatch_store, ratewatch_pipeline_name) (ratewatch_dead_letters) > 0
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: Failed runs are waiting in the dead letter queue.
          description: 'Dead letters of {{ or $labels.ratewatch_pipeline_name "(none)" }} in store {{ or $labels.ratewatch_store "(none)" }}: {{ humanize $values.A.Value }}. See "ratewatch dlq".'
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchdeadletters
      - uid: rw-silent-failure
        title: RatewatchSilentFailure
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                sum by (job, gen_ai_agent_name, ratewatch_anomaly_kind) (
                  last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[10m]) - last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[1h] offset 10m) >= 0
                  or last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[10m])
                ) > 0
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: Something failed that may have thrown no error.
          description: '{{ or $labels.ratewatch_anomaly_kind "(none)" }} in agent {{ or $labels.gen_ai_agent_name "(none)" }} of {{ or $labels.job "(none)" }}: {{ humanize $values.A.Value }} in 10 minutes.'
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchsilentfailure
      - uid: rw-silent-failure-critical-quota
        title: RatewatchSilentFailure (critical, quota)
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                sum by (ratewatch_pool) (
                  last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_kind="quota_exhausted"}[10m]) - last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_kind="quota_exhausted"}[1h] offset 10m) >= 0
                  or last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_kind="quota_exhausted"}[10m])
                ) > 0
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 0s
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
          cause: quota
        annotations:
          summary: A quota is exhausted, and retries will not help.
          description: Pool {{ or $labels.ratewatch_pool "(none)" }} has hit a daily, spend or credit limit.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchsilentfailure
      - uid: rw-silent-failure-critical-share
        title: RatewatchSilentFailure (critical, share)
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sum by (job) (
                  last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[5m]) - last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[5m])
                ) >= 5)
                / (sum by (job) (
                  last_over_time(ratewatch_calls_total[5m]) - last_over_time(ratewatch_calls_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_calls_total[5m])
                ) > 0 or sum by (job) (
                  last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[5m]) - last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_anomalies_total{ratewatch_anomaly_severity="error"}[5m])
                )) > 0.01
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 5m
        noDataState: OK
        execErrState: Error
        labels:
          severity: critical
          cause: share
        annotations:
          summary: Calls keep failing silently.
          description: Silent failures in {{ or $labels.job "(none)" }} amount to {{ humanizePercentage $values.A.Value }} of its calls.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchsilentfailure
  - orgId: 1
    folder: ratewatch
    name: ratewatch-history
    interval: 1m
    rules:
      - uid: rw-daily-quota-near
        title: RatewatchDailyQuotaNear
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (max by (ratewatch_pool, ratewatch_limit_kind) (
                  (sum by (ratewatch_pool, ratewatch_limit_kind) (
                    increase(ratewatch_limit_charged_total{ratewatch_limit_kind=~"requests|tokens|input_tokens|output_tokens"}[1d]) and resets(ratewatch_limit_charged_total{ratewatch_limit_kind=~"requests|tokens|input_tokens|output_tokens"}[1d]) > 0
                    or last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"requests|tokens|input_tokens|output_tokens"}[1d]) - last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"requests|tokens|input_tokens|output_tokens"}[1h] offset 1d) >= 0
                    or last_over_time(ratewatch_limit_charged_total{ratewatch_limit_kind=~"requests|tokens|input_tokens|output_tokens"}[1d])
                  ) / (max by (ratewatch_pool, ratewatch_limit_kind) (ratewatch_limit_size{ratewatch_limit_kind=~"requests|tokens|input_tokens|output_tokens", ratewatch_limit_window="day"}) > 0))
                  or (1 - ratewatch_limit_remaining{ratewatch_limit_kind=~"requests|tokens|input_tokens|output_tokens", ratewatch_limit_window="day"} / (ratewatch_limit_size{ratewatch_limit_kind=~"requests|tokens|input_tokens|output_tokens", ratewatch_limit_window="day"} > 0)
                  and on (job, instance, ratewatch_pool) sum by (job, instance, ratewatch_pool) (
                    last_over_time(ratewatch_attempts_total[10m]) - last_over_time(ratewatch_attempts_total[1h] offset 10m) >= 0
                    or last_over_time(ratewatch_attempts_total[10m])
                  ) > 0)
                )
                and on (ratewatch_pool) sum by (ratewatch_pool) (
                  last_over_time(ratewatch_attempts_total[10m]) - last_over_time(ratewatch_attempts_total[1h] offset 10m) >= 0
                  or last_over_time(ratewatch_attempts_total[10m])
                ) > 0) >= 0.7
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 1m
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: A pool is near its daily quota.
          description: Pool {{ or $labels.ratewatch_pool "(none)" }} has used {{ humanizePercentage $values.A.Value }} of its daily quota of {{ or $labels.ratewatch_limit_kind "(none)" }}.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchdailyquotanear
      - uid: rw-retry-spike
        title: RatewatchRetrySpike
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_retries_total[5m]) - last_over_time(ratewatch_retries_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_retries_total[5m])
                ) / (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_attempts_total[5m]) - last_over_time(ratewatch_attempts_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_attempts_total[5m])
                ) > 0)) > 0.05
                and sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_retries_total[5m]) - last_over_time(ratewatch_retries_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_retries_total[5m])
                ) >= 10
                unless (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_retries_total[5m]) - last_over_time(ratewatch_retries_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_retries_total[5m])
                ) / (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_attempts_total[5m]) - last_over_time(ratewatch_attempts_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_attempts_total[5m])
                ) > 0)) <= avg_over_time(((sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_retries_total[5m]) - last_over_time(ratewatch_retries_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_retries_total[5m])
                ) or 0 * sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_attempts_total[5m]) - last_over_time(ratewatch_attempts_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_attempts_total[5m])
                )) / (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_attempts_total[5m]) - last_over_time(ratewatch_attempts_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_attempts_total[5m])
                ) >= 10))[6h:5m] offset 30m) + clamp_min(2 * stddev_over_time(((sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_retries_total[5m]) - last_over_time(ratewatch_retries_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_retries_total[5m])
                ) or 0 * sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_attempts_total[5m]) - last_over_time(ratewatch_attempts_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_attempts_total[5m])
                )) / (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_attempts_total[5m]) - last_over_time(ratewatch_attempts_total[1h] offset 5m) >= 0
                  or last_over_time(ratewatch_attempts_total[5m])
                ) >= 10))[6h:5m] offset 30m), 0.05)
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 2m
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: An agent retries far more than it usually does.
          description: '{{ humanizePercentage $values.A.Value }} of the requests of agent {{ or $labels.gen_ai_agent_name "(none)" }} in {{ or $labels.job "(none)" }} are retries.'
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchretryspike
      - uid: rw-empty-responses
        title: RatewatchEmptyResponses
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                ((sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[15m]) - last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[15m])
                ) / (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[15m]) - last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[15m])
                ) > 0)) > 0.05
                and sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[15m]) - last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[15m])
                ) >= 20
                unless (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[15m]) - last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[15m])
                ) / (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[15m]) - last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[15m])
                ) > 0)) <= 2 * (sum by (job, gen_ai_agent_name) (
                  increase(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[1d] offset 30m) and resets(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[1d] offset 30m) > 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[1d] offset 30m) - last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[1h] offset 1470m) >= 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result="null"}[1d] offset 30m)
                ) / (sum by (job, gen_ai_agent_name) (
                  increase(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[1d] offset 30m) and resets(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[1d] offset 30m) > 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[1d] offset 30m) - last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[1h] offset 1470m) >= 0
                  or last_over_time(ratewatch_agent_runs_total{ratewatch_scope_result=~"ok|null|error"}[1d] offset 30m)
                ) > 0)))
                or
                ((sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[15m]) - last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[15m])
                ) / (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_calls_total[15m]) - last_over_time(ratewatch_calls_total[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_calls_total[15m])
                ) > 0)) > 0.05
                and sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_calls_total[15m]) - last_over_time(ratewatch_calls_total[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_calls_total[15m])
                ) >= 20
                unless (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[15m]) - last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[15m])
                ) / (sum by (job, gen_ai_agent_name) (
                  last_over_time(ratewatch_calls_total[15m]) - last_over_time(ratewatch_calls_total[1h] offset 15m) >= 0
                  or last_over_time(ratewatch_calls_total[15m])
                ) > 0)) <= 2 * (sum by (job, gen_ai_agent_name) (
                  increase(ratewatch_calls_total{ratewatch_call_outcome="empty"}[1d] offset 30m) and resets(ratewatch_calls_total{ratewatch_call_outcome="empty"}[1d] offset 30m) > 0
                  or last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[1d] offset 30m) - last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[1h] offset 1470m) >= 0
                  or last_over_time(ratewatch_calls_total{ratewatch_call_outcome="empty"}[1d] offset 30m)
                ) / (sum by (job, gen_ai_agent_name) (
                  increase(ratewatch_calls_total[1d] offset 30m) and resets(ratewatch_calls_total[1d] offset 30m) > 0
                  or last_over_time(ratewatch_calls_total[1d] offset 30m) - last_over_time(ratewatch_calls_total[1h] offset 1470m) >= 0
                  or last_over_time(ratewatch_calls_total[1d] offset 30m)
                ) > 0)))
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 2m
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: An agent gives far more null or empty results than it usually does.
          description: '{{ humanizePercentage $values.A.Value }} of the results of agent {{ or $labels.gen_ai_agent_name "(none)" }} in {{ or $labels.job "(none)" }} are null or empty.'
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchemptyresponses
      - uid: rw-pipeline-slow
        title: RatewatchPipelineSlow
        condition: B
        data:
          - refId: A
            datasourceUid: prometheus
            relativeTimeRange:
              from: 600
              to: 0
            model:
              refId: A
              expr: |-
                ((histogram_quantile(0.95, sum by (le, job, ratewatch_pipeline_name) (
                  last_over_time(ratewatch_pipeline_duration_seconds_bucket[30m]) - last_over_time(ratewatch_pipeline_duration_seconds_bucket[1h] offset 30m) >= 0
                  or last_over_time(ratewatch_pipeline_duration_seconds_bucket[30m])
                )) >= 0) / ((histogram_quantile(0.95, sum by (le, job, ratewatch_pipeline_name) (
                  increase(ratewatch_pipeline_duration_seconds_bucket[1d] offset 30m) and resets(ratewatch_pipeline_duration_seconds_bucket[1d] offset 30m) > 0
                  or last_over_time(ratewatch_pipeline_duration_seconds_bucket[1d] offset 30m) - last_over_time(ratewatch_pipeline_duration_seconds_bucket[1h] offset 1470m) >= 0
                  or last_over_time(ratewatch_pipeline_duration_seconds_bucket[1d] offset 30m)
                )) >= 0) > 0)) > 2
                and sum by (job, ratewatch_pipeline_name) (
                  last_over_time(ratewatch_pipeline_duration_seconds_count[30m]) - last_over_time(ratewatch_pipeline_duration_seconds_count[1h] offset 30m) >= 0
                  or last_over_time(ratewatch_pipeline_duration_seconds_count[30m])
                ) >= 20
                and sum by (job, ratewatch_pipeline_name) (
                  increase(ratewatch_pipeline_duration_seconds_count[1d] offset 30m) and resets(ratewatch_pipeline_duration_seconds_count[1d] offset 30m) > 0
                  or last_over_time(ratewatch_pipeline_duration_seconds_count[1d] offset 30m) - last_over_time(ratewatch_pipeline_duration_seconds_count[1h] offset 1470m) >= 0
                  or last_over_time(ratewatch_pipeline_duration_seconds_count[1d] offset 30m)
                ) >= 20
              instant: true
              range: false
          - refId: B
            datasourceUid: __expr__
            relativeTimeRange:
              from: 0
              to: 0
            model:
              refId: B
              type: math
              expression: $A > 0
        for: 5m
        noDataState: OK
        execErrState: Error
        labels:
          severity: warning
        annotations:
          summary: A pipeline takes far longer than it usually does.
          description: The p95 of pipeline {{ or $labels.ratewatch_pipeline_name "(none)" }} in {{ or $labels.job "(none)" }} is {{ humanize $values.A.Value }} times its baseline.
          runbook: node_modules/ratewatch/docs/runbook.md#ratewatchpipelineslow
