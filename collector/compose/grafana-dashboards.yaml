apiVersion: 1

providers:
  - name: ratewatch
    folder: ratewatch
    type: file
    options:
      path: /etc/grafana/dashboards
