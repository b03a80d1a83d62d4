# Three replicas on one PostgreSQL, behind nginx on 127.0.0.1:8080. README.md says how to run it.
name: gridstake-replicas

x-password: &password ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}

x-replica: &replica
  image: gridstake:local
  pull_policy: never
  restart: unless-stopped
  stop_grace_period: 30s # to answer the last requests, and to save a snapshot
  read_only: true
  cap_drop: [ALL]
  depends_on:
    postgres: { condition: service_healthy }
  environment:
    GRIDSTAKE_STORE: postgres://gridstake@postgres/gridstake?sslmode=disable&default_query_exec_mode=cache_statement
    PGPASSWORD: *password # Outside the URL, it needs no escaping.
    GRIDSTAKE_TRUSTED_PROXY: 10.213.0.10
    # Without tokens, the replicas must be told that the proxy's loopback port is local. Tokens make them ignore this.
    GRIDSTAKE_NO_AUTH_HOST: localhost,127.0.0.1
    AUTOMEMLIMIT: "0.25" # Each replica's share of the host's memory, unless GOMEMLIMIT is set.
    # Each is passed on from your shell, if it is set there.
    GOMEMLIMIT:
    GRIDSTAKE_MAX_CLAIMS:
    GRIDSTAKE_MAX_PENDING:
    GRIDSTAKE_RATE_LIMIT:
    GRIDSTAKE_JWT_SECRET:
    GRIDSTAKE_JWKS_URL:
    GRIDSTAKE_JWT_ISSUER:
    GRIDSTAKE_JWT_AUDIENCE:
    GRIDSTAKE_CORS_ORIGIN:
    GRIDSTAKE_ADMIN_CLAIM:
    GRIDSTAKE_PUBLIC_OWNERS:
    GRIDSTAKE_LOG_FORMAT:
    GRIDSTAKE_ACCESS_LOG:
    GRIDSTAKE_DEBUG_ADDR:
    GRIDSTAKE_SHUTDOWN_DELAY:

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: gridstake
      POSTGRES_PASSWORD: *password
    healthcheck:
      # Over TCP, as the server that sets up a new volume already answers on the socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, gridstake]
      interval: 2s
      start_period: 60s
    volumes:
      - journal:/var/lib/postgresql

  replica-1:
    <<: *replica
    build: .. # for all three
    networks: { default: { ipv4_address: 10.213.0.11 } }

  replica-2:
    <<: *replica
    networks: { default: { ipv4_address: 10.213.0.12 } }

  replica-3:
    <<: *replica
    networks: { default: { ipv4_address: 10.213.0.13 } }

  proxy:
    image: nginx:1.28-alpine
    restart: unless-stopped
    user: nginx
    read_only: true
    cap_drop: [ALL]
    tmpfs:
      - /tmp
      - /tmp/body:size=256m,mode=1777 # for batches on their way in
    ulimits: { nofile: 65536 }
    depends_on: [replica-1, replica-2, replica-3]
    networks: { default: { ipv4_address: 10.213.0.10 } }
    ports:
      # To publish this beyond loopback, set GRIDSTAKE_JWT_SECRET and delete GRIDSTAKE_NO_AUTH_HOST above.
      - "127.0.0.1:8080:8080"
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro

  prometheus:
    extends: { file: ../docker-compose.yml, service: prometheus }
    volumes:
      - ./monitoring/targets/replicas.yml:/etc/prometheus/targets.yml:ro

  grafana:
    extends: { file: ../docker-compose.yml, service: grafana }

# With fixed addresses, nginx finds a replica that was restarted, and the replicas trust nginx alone.
networks:
  default:
    ipam:
      config:
        - subnet: 10.213.0.0/24
          ip_range: 10.213.0.128/25 # for the other services

volumes:
  journal:
  metrics:
