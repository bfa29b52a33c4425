# Sends metrics and traces to Datadog's OTLP intake.
#
#   DD_API_KEY        your API key
#   DD_OTLP_ENDPOINT  the intake of your site, if that is not datadoghq.com
#
# The change to deltas keeps state, so each process must always reach the same Collector.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:COLLECTOR_HOST:-localhost}:4317
      http:
        endpoint: ${env:COLLECTOR_HOST:-localhost}:4318

processors:
  memory_limiter:
    check_interval: 1s
    limit_mib: 512
  # The JavaScript SDK starts an observed counter at the time of its first point, and the next step would drop such
  # a point: the first anomaly of every kind. A start one millisecond earlier keeps it.
  transform/start_time:
    metric_statements:
      - set(datapoint.start_time_unix_nano, datapoint.start_time_unix_nano - 1000000) where datapoint.start_time_unix_nano > 0 and metric.aggregation_temporality == AGGREGATION_TEMPORALITY_CUMULATIVE
  # The intake takes only deltas. A series that began after the Collector did keeps its first point.
  cumulative_to_delta:
    initial_value: auto
    max_staleness: 1h
  # The intake refuses a body of more than about 500 KB.
  batch:
    timeout: 1s
    send_batch_size: 500
    send_batch_max_size: 500

exporters:
  otlp_http/metrics:
    endpoint: ${env:DD_OTLP_ENDPOINT:-https://otlp.datadoghq.com}
    headers:
      dd-api-key: ${env:DD_API_KEY}
      # Points with equal tags overwrite each other, so service.instance.id has to become a tag.
      dd-otel-metric-config: '{"resource_attributes_as_tags":true,"histograms":{"mode":"distributions"}}'
  otlp_http/traces:
    endpoint: ${env:DD_OTLP_ENDPOINT:-https://otlp.datadoghq.com}
    headers:
      dd-api-key: ${env:DD_API_KEY}
      # Shows the spans in LLM Observability.
      dd-otlp-source: llmobs

service:
  pipelines:
    metrics:
      receivers: [otlp]
      processors: [memory_limiter, transform/start_time, cumulative_to_delta, batch]
      exporters: [otlp_http/metrics]
    traces:
      receivers: [otlp]
      processors: [memory_limiter, batch]
      exporters: [otlp_http/traces]
