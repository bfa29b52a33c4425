global:
  scrape_interval: 10s

rule_files:
  - rules.yaml

scrape_configs:
  - job_name: otel-collector
    # Keeps each app's own job and instance, which the filters and alerts use.
    honor_labels: true
    static_configs:
      - targets: [collector:8889]
