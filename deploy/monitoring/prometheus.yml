global:
  # A rush can be over in a minute.
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - alerts.yml

scrape_configs:
  # The dashboard and the alerts select this job by name.
  - job_name: gridstake
    file_sd_configs:
      - files: [targets.yml] # Each Compose file mounts its own from targets/.
