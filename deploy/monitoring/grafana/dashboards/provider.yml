apiVersion: 1

providers:
  - name: gridstake
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards
