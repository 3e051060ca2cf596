# For the Compose file. In Kubernetes, use the chart's ServiceMonitor, or give these jobs the names
# of its services. A Pushgateway's job needs "honor_labels: true".
global:
  scrape_interval: 5s
  evaluation_interval: 15s
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: fairseed-orchestrator
    dns_sd_configs: [{names: [orchestrator], type: A, port: 7470}]
  - job_name: fairseed-trainer
    dns_sd_configs: [{names: [trainer], type: A, port: 7470}]
  - job_name: fairseed-selector
    dns_sd_configs: [{names: [selector], type: A, port: 7470}]
  - job_name: fairseed-simulator
    dns_sd_configs: [{names: [simulator], type: A, port: 7470}]
