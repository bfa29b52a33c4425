# Generated. For other thresholds or labels, see: npx ratewatch dashboards --help
rule_files:
  - rules.yaml
evaluation_interval: 30s
tests:
  - name: a steady 75% warns, though the provider says that 99% is left
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 750+750x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: a steady 75% warns at a point every 10 seconds
    interval: 10s
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x59
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 125+125x59
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x60
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x60
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: a steady 70% warns
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 700+700x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: a steady 60% never fires
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 600+600x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: a steady 69% never fires at a point every 10 seconds
    interval: 10s
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x59
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 115+115x59
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x60
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x60
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[10m]))
        eval_time: 10m
        exp_samples: []
  - name: the provider's reading shows clients that we do not watch
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 10+10x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 200x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: ten processes at 8% are 80%, and their limits are not summed
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p0", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p0", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p0", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p0", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p3", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p3", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p3", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p3", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p4", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p4", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p4", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p4", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p5", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p5", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p5", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p5", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p6", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p6", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p6", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p6", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p7", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p7", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p7", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p7", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p8", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p8", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p8", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p8", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p9", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p9", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p9", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p9", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: two services and their agents add up in one pool
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 400+400x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="other", instance="p1", ratewatch_pool="main", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="other", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens"}
        values: 0 400+400x29
      - series: ratewatch_limit_size{job="other", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="other", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: two pools at 40% are not mixed
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 400+400x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="spare", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="spare", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 400+400x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="spare", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="spare", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: a large pool does not hide a small one
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 750+750x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="spare", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="spare", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 750+750x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="spare", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 100000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="spare", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 99000x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: input and output limits are judged apart
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="input_tokens"}
        values: 0 500+500x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="input_tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="input_tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="output_tokens"}
        values: 0 80+80x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="output_tokens", ratewatch_limit_window="minute"}
        values: 100x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="output_tokens", ratewatch_limit_window="minute"}
        values: 99x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="output_tokens"}'
            value: 1
  - name: requests have an alert of their own
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="requests"}
        values: 0 950+950x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="requests", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="requests", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchRequestLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="requests"}'
            value: 1
          - labels: '{alertname="RatewatchRequestLimitNear", severity="critical", ratewatch_pool="main", ratewatch_limit_kind="requests"}'
            value: 1
  - name: 95% pages
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 950+950x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
          - labels: '{alertname="RatewatchTokenLimitNear", severity="critical", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: 95% does not page while it is paced
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 950+950x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_protection_actions_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}
        values: 0 1+1x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="1"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="20"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="40"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="80"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="+Inf"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_count{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce"}
        values: 0 10+10x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: 95% pages in shadow mode
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 950+950x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_protection_actions_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_protection_action="admitted", ratewatch_protection_mode="shadow"}
        values: 0 1+1x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
          - labels: '{alertname="RatewatchTokenLimitNear", severity="critical", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: 95% pages if only one process in five is paced
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p0", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p0", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 190+190x29
      - series: ratewatch_limit_size{job="app", instance="p0", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p0", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 190+190x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 190+190x29
      - series: ratewatch_limit_size{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p3", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p3", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 190+190x29
      - series: ratewatch_limit_size{job="app", instance="p3", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p3", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p4", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p4", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 190+190x29
      - series: ratewatch_limit_size{job="app", instance="p4", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p4", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_protection_actions_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}
        values: 0 1+1x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
          - labels: '{alertname="RatewatchTokenLimitNear", severity="critical", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: a paced pool pages on its queue wait
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 950+950x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_protection_actions_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_protection_action="admitted", ratewatch_protection_mode="enforce"}
        values: 0 1+1x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="1"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="20"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="40"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="80"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce", le="+Inf"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_count{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="enforce"}
        values: 0 10+10x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
          - labels: '{alertname="RatewatchQueueWaitLong", severity="critical", ratewatch_pool="main"}'
            value: 1
  - name: low priority waits and shadow waits do not page
    interval: 1m
    input_series:
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="low", ratewatch_protection_mode="enforce", le="1"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="low", ratewatch_protection_mode="enforce", le="20"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="low", ratewatch_protection_mode="enforce", le="40"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="low", ratewatch_protection_mode="enforce", le="80"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="low", ratewatch_protection_mode="enforce", le="+Inf"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_count{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="low", ratewatch_protection_mode="enforce"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="shadow", le="1"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="shadow", le="20"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="shadow", le="40"}
        values: 0 0+0x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="shadow", le="80"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_bucket{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="shadow", le="+Inf"}
        values: 0 10+10x29
      - series: ratewatch_queue_wait_seconds_count{job="app", instance="p1", ratewatch_pool="main", ratewatch_priority="normal", ratewatch_protection_mode="shadow"}
        values: 0 10+10x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: a configured limit stands in for a header
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 750+750x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: an idle pool's last reading does not keep the alert firing
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x9 10+0x19
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 950+950x9 9500+0x19
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 20x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
          - labels: '{alertname="RatewatchTokenLimitNear", severity="critical", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 13m
        exp_samples: []
  - name: the last reading of an idle process does not count against a busy pool
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 100+100x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 1x30
      - series: ratewatch_limit_charged_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 50x30
      - series: ratewatch_limit_size{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 20x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: a restart under a new instance id does not count the load twice
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x9
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 600+600x9
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x10
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x10
      - series: ratewatch_attempts_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x10 0 1+1x19
      - series: ratewatch_limit_charged_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x10 0 600+600x19
      - series: ratewatch_limit_size{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x10 1000x20
      - series: ratewatch_limit_remaining{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x10 990x20
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: a restart under the same instance id does not interrupt the alert
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0+750x10 750+750x19
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 690s
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 13m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: processes that each export only once add up
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="job0", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x1 1
      - series: ratewatch_limit_charged_total{job="app", instance="job0", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x1 750
      - series: ratewatch_limit_size{job="app", instance="job0", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x1 1000x0
      - series: ratewatch_attempts_total{job="app", instance="job1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x2 1
      - series: ratewatch_limit_charged_total{job="app", instance="job1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x2 750
      - series: ratewatch_limit_size{job="app", instance="job1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x2 1000x0
      - series: ratewatch_attempts_total{job="app", instance="job2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x3 1
      - series: ratewatch_limit_charged_total{job="app", instance="job2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x3 750
      - series: ratewatch_limit_size{job="app", instance="job2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x3 1000x0
      - series: ratewatch_attempts_total{job="app", instance="job3", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x4 1
      - series: ratewatch_limit_charged_total{job="app", instance="job3", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x4 750
      - series: ratewatch_limit_size{job="app", instance="job3", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x4 1000x0
      - series: ratewatch_attempts_total{job="app", instance="job4", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x5 1
      - series: ratewatch_limit_charged_total{job="app", instance="job4", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x5 750
      - series: ratewatch_limit_size{job="app", instance="job4", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x5 1000x0
      - series: ratewatch_attempts_total{job="app", instance="job5", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x6 1
      - series: ratewatch_limit_charged_total{job="app", instance="job5", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x6 750
      - series: ratewatch_limit_size{job="app", instance="job5", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x6 1000x0
      - series: ratewatch_attempts_total{job="app", instance="job6", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x7 1
      - series: ratewatch_limit_charged_total{job="app", instance="job6", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x7 750
      - series: ratewatch_limit_size{job="app", instance="job6", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x7 1000x0
      - series: ratewatch_attempts_total{job="app", instance="job7", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x8 1
      - series: ratewatch_limit_charged_total{job="app", instance="job7", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x8 750
      - series: ratewatch_limit_size{job="app", instance="job7", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: _x8 1000x0
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - labels: '{alertname="RatewatchTokenLimitNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: a gap in the data is not a burst
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0+600x9 stale _x8 11400+600x11
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: a process that is first seen late in its life is not a burst
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 900000+100x30
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: a daily limit is not held against a minute, and warns at 70% of the day
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x119
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 100+100x119
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="day"}
        values: 10000x120
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[65m]))
        eval_time: 65m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 75m
        exp_samples:
          - labels: '{alertname="RatewatchDailyQuotaNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: a daily limit warns on the provider's reading
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x119
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 1+1x119
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="day"}
        values: 10000x120
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="day"}
        values: 2500x120
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchDailyQuotaNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: the day's use includes processes that have ended
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x9
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 600+600x9
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="day"}
        values: 10000x10
      - series: ratewatch_attempts_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: _x90 0 1+1x119
      - series: ratewatch_limit_charged_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: _x90 0 100+100x119
      - series: ratewatch_limit_size{job="app", instance="p2", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="day"}
        values: _x90 10000x120
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[95m]))
        eval_time: 95m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 105m
        exp_samples:
          - labels: '{alertname="RatewatchDailyQuotaNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: the day's use outlives restarts under one instance id
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x119
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0+200x20 0+200x20 4000x80
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="day"}
        values: 10000x120
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - labels: '{alertname="RatewatchDailyQuotaNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
  - name: an idle pool does not keep the daily alert firing
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x9 10+0x109
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 800+800x9 8000+0x109
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="day"}
        values: 10000x120
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="day"}
        values: 2000x120
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="RatewatchDailyQuotaNear", severity="warning", ratewatch_pool="main", ratewatch_limit_kind="tokens"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples: []
  - name: a pool with traffic and no limit is named, until it is idle
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 100+100x29
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x30
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x30
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="gemini", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 1x30
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="gemini", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 100x30
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchLimitUnknown", severity="info", ratewatch_pool="gemini"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []
  - name: a limit is not unknown because its process has ended
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="ok"}
        values: 0 1+1x4
      - series: ratewatch_limit_charged_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_limit_kind="tokens"}
        values: 0 100+100x4
      - series: ratewatch_limit_size{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 1000x5
      - series: ratewatch_limit_remaining{job="app", instance="p1", ratewatch_pool="main", ratewatch_limit_kind="tokens", ratewatch_limit_window="minute"}
        values: 990x5
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples: []
  - name: requests that never got an answer say nothing about limits
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="connection_error"}
        values: 0 5+5x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: a retry spike over a baseline of zeros, which does not take the spike in
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x149
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0 0+0x59 40+40x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[60m]))
        eval_time: 60m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - labels: '{alertname="RatewatchRetrySpike", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - labels: '{alertname="RatewatchRetrySpike", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: a retry spike with no baseline
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x149
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0 40+40x9
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchRetrySpike", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: a retry spike that is all in the first sample of its counter
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x149
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: _x60 200x20
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 63m
        exp_samples:
          - labels: '{alertname="RatewatchRetrySpike", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples: []
  - name: a retry spike across a restart
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0+100x60 100+100x20
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0x56 40+40x3 40+40x20
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 63m
        exp_samples:
          - labels: '{alertname="RatewatchRetrySpike", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 66m
        exp_samples:
          - labels: '{alertname="RatewatchRetrySpike", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: one retry in a quiet hour is not a spike
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 1x60 3x20
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0x60 1x20
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[80m]))
        eval_time: 80m
        exp_samples: []
  - name: a few retries among many requests are not a spike
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x149
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0 0+0x59 3+3x19
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[80m]))
        eval_time: 80m
        exp_samples: []
  - name: more traffic with the same share of retries is not a spike
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x59 7000+1000x19
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0 20+20x59 1410+210x19
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 65m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples: []
  - name: 1.5 deviations above the baseline is not a spike
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x149
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0 10+10x4 80+30x4 210+10x4 280+30x4 410+10x4 480+30x4 610+10x4 680+30x4 810+10x4 880+30x4 1010+10x4 1080+30x4 1210+10x4 1280+30x4 1410+10x4 1480+30x4 1610+10x4 1680+30x4 1810+10x4 1880+30x4 2010+10x4 2080+30x4 2210+10x4 2280+30x4 2435+35x19
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 140m
        exp_samples: []
  - name: 2.5 deviations above the baseline is a spike
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x149
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0 10+10x4 80+30x4 210+10x4 280+30x4 410+10x4 480+30x4 610+10x4 680+30x4 810+10x4 880+30x4 1010+10x4 1080+30x4 1210+10x4 1280+30x4 1410+10x4 1480+30x4 1610+10x4 1680+30x4 1810+10x4 1880+30x4 2010+10x4 2080+30x4 2210+10x4 2280+30x4 2445+45x19
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="RatewatchRetrySpike", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: each agent has a baseline of its own
    interval: 1m
    input_series:
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x149
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer"}
        values: 0 0+0x59 20+20x19
      - series: ratewatch_attempts_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="crawler", ratewatch_attempt_outcome="rate_limited"}
        values: 0 100+100x79
      - series: ratewatch_retries_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="crawler"}
        values: 0 50+50x79
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - labels: '{alertname="RatewatchRetrySpike", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: null results over a baseline of zeros
    interval: 1m
    input_series:
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="null"}
        values: 0 0+0x59 3+3x29
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="ok"}
        values: 0 10+10x59 607+7x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[60m]))
        eval_time: 60m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 68m
        exp_samples:
          - labels: '{alertname="RatewatchEmptyResponses", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 90m
        exp_samples:
          - labels: '{alertname="RatewatchEmptyResponses", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: null results with no baseline
    interval: 1m
    input_series:
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="null"}
        values: 0 3+3x9
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="ok"}
        values: 0 7+7x9
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchEmptyResponses", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: null results that are all in the first sample of their counter
    interval: 1m
    input_series:
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="null"}
        values: _x5 20x10
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - labels: '{alertname="RatewatchEmptyResponses", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: 19 runs are too few to judge
    interval: 1m
    input_series:
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="null"}
        values: 0 19 19+0x19
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="ok"}
        values: 0 0 0+0x19
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples: []
  - name: 4% of null results is not enough
    interval: 1m
    input_series:
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="null"}
        values: 0 0+0x59 4+4x29
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="ok"}
        values: 0 100+100x59 6096+96x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[90m]))
        eval_time: 90m
        exp_samples: []
  - name: 15% of null results is usual after 10%
    interval: 1m
    input_series:
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="null"}
        values: 0 10+10x59 615+15x29
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="ok"}
        values: 0 90+90x59 5485+85x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples: []
  - name: 25% of null results is not usual after 10%
    interval: 1m
    input_series:
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="null"}
        values: 0 10+10x59 625+25x29
      - series: ratewatch_agent_runs_total{job="app", instance="p1", gen_ai_agent_name="writer", ratewatch_scope_result="ok"}
        values: 0 90+90x59 5475+75x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples:
          - labels: '{alertname="RatewatchEmptyResponses", severity="warning", gen_ai_agent_name="writer"}'
            value: 1
  - name: empty answers count in an app that names no agents
    interval: 1m
    input_series:
      - series: ratewatch_calls_total{job="app", instance="p1", ratewatch_pool="main", ratewatch_call_outcome="ok"}
        values: 0 10+10x9
      - series: ratewatch_calls_total{job="app", instance="p1", ratewatch_pool="main", ratewatch_call_outcome="empty"}
        values: 0 2+2x9
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - labels: '{alertname="RatewatchEmptyResponses", severity="warning"}'
            value: 1
  - name: a pipeline that becomes slow, with a baseline that does not take it in
    interval: 1m
    input_series:
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="3.2"}
        values: 0 0+0x89 0+0x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="6.4"}
        values: 0 5+5x89 450+0x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="12.8"}
        values: 0 5+5x89 450+0x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="25.6"}
        values: 0 5+5x89 450+0x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="51.2"}
        values: 0 5+5x89 455+5x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="+Inf"}
        values: 0 5+5x89 455+5x29
      - series: ratewatch_pipeline_duration_seconds_count{job="app", instance="p1", ratewatch_pipeline_name="ingest"}
        values: 0 5+5x89 455+5x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[90m]))
        eval_time: 90m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 100m
        exp_samples:
          - labels: '{alertname="RatewatchPipelineSlow", severity="warning", ratewatch_pipeline_name="ingest"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 120m
        exp_samples:
          - labels: '{alertname="RatewatchPipelineSlow", severity="warning", ratewatch_pipeline_name="ingest"}'
            value: 1
  - name: a pipeline that moves up one bucket is not slow
    interval: 1m
    input_series:
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="3.2"}
        values: 0 0+0x89 0+0x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="6.4"}
        values: 0 5+5x89 450+0x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="12.8"}
        values: 0 5+5x89 455+5x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="25.6"}
        values: 0 5+5x89 455+5x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="51.2"}
        values: 0 5+5x89 455+5x29
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="+Inf"}
        values: 0 5+5x89 455+5x29
      - series: ratewatch_pipeline_duration_seconds_count{job="app", instance="p1", ratewatch_pipeline_name="ingest"}
        values: 0 5+5x89 455+5x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[120m]))
        eval_time: 120m
        exp_samples: []
  - name: a pipeline with no baseline is not slow
    interval: 1m
    input_series:
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="3.2"}
        values: 0 0+0x59
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="6.4"}
        values: 0 0+0x59
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="12.8"}
        values: 0 0+0x59
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="25.6"}
        values: 0 0+0x59
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="51.2"}
        values: 0 5+5x59
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="+Inf"}
        values: 0 5+5x59
      - series: ratewatch_pipeline_duration_seconds_count{job="app", instance="p1", ratewatch_pipeline_name="ingest"}
        values: 0 5+5x59
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[60m]))
        eval_time: 60m
        exp_samples: []
  - name: one slow run in a quiet hour is not a trend
    interval: 1m
    input_series:
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="3.2"}
        values: 0 0+0x59 0+0x39 0 0+0x19
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="6.4"}
        values: 0 5+5x59 300+0x39 300 300+0x19
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="12.8"}
        values: 0 5+5x59 300+0x39 300 300+0x19
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="25.6"}
        values: 0 5+5x59 300+0x39 300 300+0x19
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="51.2"}
        values: 0 5+5x59 300+0x39 301 301+0x19
      - series: ratewatch_pipeline_duration_seconds_bucket{job="app", instance="p1", ratewatch_pipeline_name="ingest", le="+Inf"}
        values: 0 5+5x59 300+0x39 301 301+0x19
      - series: ratewatch_pipeline_duration_seconds_count{job="app", instance="p1", ratewatch_pipeline_name="ingest"}
        values: 0 5+5x59 300+0x39 301 301+0x19
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[120m]))
        eval_time: 120m
        exp_samples: []
  - name: a counter that is born at 1 warns, and then resolves
    interval: 1m
    input_series:
      - series: ratewatch_calls_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_call_outcome="ok"}
        values: 0 10+10x29
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: _x5 1x25
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[4m]))
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
  - name: a process that exports once and ends warns
    interval: 1m
    input_series:
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: _x5 1
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
  - name: the same failure after a restart warns again
    interval: 1m
    input_series:
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: 1x15
      - series: ratewatch_anomalies_total{job="app", instance="p2", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: _x20 1x10
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
  - name: a restart under the same instance id warns again
    interval: 1m
    input_series:
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: 3x19 1x10
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 21m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
  - name: an old failure does not warn again after a gap in the data
    interval: 1m
    input_series:
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: 1x11 stale _x15 1x10
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 29m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples: []
  - name: warnings and notes do not fire
    interval: 1m
    input_series:
      - series: ratewatch_calls_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_call_outcome="ok"}
        values: 0 10+10x29
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="output_limit", ratewatch_anomaly_severity="warning"}
        values: 0 5+5x29
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="retry_absorbed", ratewatch_anomaly_severity="info"}
        values: 0 5+5x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
  - name: an exhausted quota pages at once
    interval: 1m
    input_series:
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="quota_exhausted", ratewatch_anomaly_severity="error"}
        values: _x5 1x25
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="quota_exhausted"}'
            value: 1
          - labels: '{alertname="RatewatchSilentFailure", severity="critical", cause="quota", ratewatch_pool="main"}'
            value: 1
  - name: 2% of calls pages after five minutes
    interval: 1m
    input_series:
      - series: ratewatch_calls_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_call_outcome="ok"}
        values: 0 100+100x29
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: 0 2+2x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 7m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
          - labels: '{alertname="RatewatchSilentFailure", severity="critical", cause="share"}'
            value: 1
  - name: half a percent of calls does not page
    interval: 1m
    input_series:
      - series: ratewatch_calls_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_call_outcome="ok"}
        values: 0 1000+1000x29
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: 0 5+5x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
  - name: fewer than five failures do not page
    interval: 1m
    input_series:
      - series: ratewatch_calls_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_call_outcome="ok"}
        values: 0 1+1x29
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: 0 0.5+0.5x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
  - name: one burst does not page
    interval: 1m
    input_series:
      - series: ratewatch_calls_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_call_outcome="ok"}
        values: 0 10+10x29
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream", ratewatch_anomaly_severity="error"}
        values: _x5 50x25
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="truncated_stream"}'
            value: 1
  - name: failures page when no call ends at all
    interval: 1m
    input_series:
      - series: ratewatch_anomalies_total{job="app", instance="p1", ratewatch_pool="main", gen_ai_agent_name="writer", ratewatch_anomaly_kind="stuck_pipeline", ratewatch_anomaly_severity="error"}
        values: 0 2+2x29
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - labels: '{alertname="RatewatchSilentFailure", severity="warning", gen_ai_agent_name="writer", ratewatch_anomaly_kind="stuck_pipeline"}'
            value: 1
          - labels: '{alertname="RatewatchSilentFailure", severity="critical", cause="share"}'
            value: 1
  - name: a dead letter fires once for all processes, until it is replayed
    interval: 1m
    input_series:
      - series: ratewatch_dead_letters{job="app", instance="p1", ratewatch_store="redis", ratewatch_pipeline_name="ingest"}
        values: 0x4 1x4 0x10
      - series: ratewatch_dead_letters{job="app", instance="p2", ratewatch_store="redis", ratewatch_pipeline_name="ingest"}
        values: 0x4 1x4 0x10
    promql_expr_test:
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (count_over_time(ALERTS{alertstate="firing"}[4m]))
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - labels: '{alertname="RatewatchDeadLetters", severity="warning", ratewatch_pipeline_name="ingest"}'
            value: 1
      - expr: count by (alertname, severity, cause, ratewatch_pool, ratewatch_limit_kind, gen_ai_agent_name, ratewatch_pipeline_name, ratewatch_anomaly_kind) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: []
