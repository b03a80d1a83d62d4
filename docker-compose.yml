# `docker compose up` serves gridstake on 127.0.0.1:8080, with its journal in a volume.
# `docker compose --profile monitoring up` adds Prometheus on 127.0.0.1:9090 and Grafana on 127.0.0.1:3000.
name: gridstake

services:
  gridstake:
    build: .
    image: gridstake:local
    restart: unless-stopped
    stop_grace_period: 30s # to answer the last requests, and to save a snapshot
    read_only: true
    cap_drop: [ALL]
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      # Requests reach a container from outside it, so without tokens it must be told that the loopback port above is
      # local. To publish that port beyond loopback, set GRIDSTAKE_JWT_SECRET and delete this line.
      - GRIDSTAKE_NO_AUTH_HOST=localhost,127.0.0.1
      # Each is passed on from your shell, if it is set there.
      - GRIDSTAKE_MAX_CLAIMS
      - GRIDSTAKE_MAX_PENDING
      - GRIDSTAKE_RATE_LIMIT
      - GRIDSTAKE_TRUSTED_PROXY
      - GRIDSTAKE_JWT_SECRET
      - GRIDSTAKE_JWKS_URL
      - GRIDSTAKE_JWT_ISSUER
      - GRIDSTAKE_JWT_AUDIENCE
      - GRIDSTAKE_CORS_ORIGIN
      - GRIDSTAKE_ADMIN_CLAIM
      - GRIDSTAKE_PUBLIC_OWNERS
      - GRIDSTAKE_LOG_FORMAT
      - GRIDSTAKE_ACCESS_LOG
      - GRIDSTAKE_DEBUG_ADDR
      - GRIDSTAKE_SHUTDOWN_DELAY
    volumes:
      - journal:/data

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports:
      - "127.0.0.1:9090:9090"
    volumes:
      - ./deploy/monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - ./deploy/monitoring/targets/single.yml:/etc/prometheus/targets.yml:ro
      - metrics:/prometheus

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports:
      - "127.0.0.1:3000:3000"
    environment:
      # Anyone who can connect may look, and nobody can log in, so the default password opens nothing.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/land-rush.json
    volumes:
      - ./deploy/monitoring/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/monitoring/grafana/datasources:/etc/grafana/provisioning/datasources:ro

volumes:
  journal:
  metrics:
