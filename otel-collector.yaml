# Takes OTLP from your apps, offers the metrics to Prometheus, and sends the traces on over OTLP.
#
#   TRACES_ENDPOINT=http://your-tempo:4318 otelcol-contrib --config otel-collector.yaml
#
# Scrape port 8889 with `honor_labels: true`. In a container, set COLLECTOR_HOST=0.0.0.0.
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
  batch:
    timeout: 1s

exporters:
  prometheus:
    endpoint: ${env:COLLECTOR_HOST:-localhost}:8889
    # The series of a process that has ended are kept for this long: above twice the slowest export or scrape.
    metric_expiration: 3m
  otlp_http:
    endpoint: ${env:TRACES_ENDPOINT:-http://tempo:4318}

service:
  pipelines:
    metrics:
      receivers: [otlp]
      processors: [memory_limiter, batch]
      exporters: [prometheus]
    traces:
      receivers: [otlp]
      processors: [memory_limiter, batch]
      exporters: [otlp_http]
