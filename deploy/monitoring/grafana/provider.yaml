apiVersion: 1
providers:
  - name: snapfind
    type: file
    options: {path: /etc/grafana/dashboards}
