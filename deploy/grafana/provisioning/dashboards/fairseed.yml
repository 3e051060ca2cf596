apiVersion: 1
providers:
  - name: fairseed
    folder: fairseed
    options: {path: /etc/grafana/dashboards}
