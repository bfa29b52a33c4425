# A stack for one machine: docker compose -f collector/compose.yaml up
# Point your app at http://localhost:4318 and open http://localhost:3000. Grafana asks for no login.
name: ratewatch

services:
  collector:
    image: otel/opentelemetry-collector-contrib:0.165.0
    command: [--config=/etc/otel-collector.yaml]
    environment:
      COLLECTOR_HOST: 0.0.0.0
      TRACES_ENDPOINT: http://tempo:4318
    volumes:
      - ../otel-collector.yaml:/etc/otel-collector.yaml:ro
    ports:
      - 127.0.0.1:4317:4317
      - 127.0.0.1:4318:4318

  prometheus:
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=35d
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - ../dashboards/prometheus/rules.yaml:/etc/prometheus/rules.yaml:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090

  tempo:
    image: grafana/tempo:2.8.2
    command: [-config.file=/etc/tempo.yaml]
    volumes:
      - ./compose/tempo.yaml:/etc/tempo.yaml:ro
      - tempo:/var/tempo

  grafana:
    image: grafana/grafana:12.2.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_AUTH_ANONYMOUS_ORG_ROLE: Admin
      GF_AUTH_DISABLE_LOGIN_FORM: 'true'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/ratewatch.json
    volumes:
      - ./compose/grafana-datasources.yaml:/etc/grafana/provisioning/datasources/ratewatch.yaml:ro
      - ./compose/grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/ratewatch.yaml:ro
      - ../dashboards/grafana/alerts.yaml:/etc/grafana/provisioning/alerting/ratewatch.yaml:ro
      - ../dashboards/grafana/ratewatch.json:/etc/grafana/dashboards/ratewatch.json:ro
    ports:
      - 127.0.0.1:3000:3000

volumes:
  prometheus:
  tempo:
