global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: sluice
    basic_auth:
      username: prometheus
      password_file: /passwords/prometheus/password
    static_configs:
      - targets: ["broker:7401"]
