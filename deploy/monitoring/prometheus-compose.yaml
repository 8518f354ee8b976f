# The alerts and the dashboard need job="snapfind", and the service's name in the label `service`.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: snapfind
    dns_sd_configs:
      - names: [gateway, features, quantizer, index, verifier, speech, exemplars, text, worker]
        type: A
        port: 9090
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: service}
