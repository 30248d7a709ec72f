global:
  scrape_interval: 15s
scrape_configs:
  - job_name: heroframe
    static_configs:
      - targets: ["gateway:9090"]
