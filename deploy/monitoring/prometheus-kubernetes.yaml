# For a Prometheus in the namespace `monitoring` that may list and watch the pods of `snapfind`.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: snapfind
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [snapfind]}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: metrics, action: keep}
      - {source_labels: [__meta_kubernetes_pod_phase], regex: Running, action: keep}
      - {source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name], target_label: service}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
