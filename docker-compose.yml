# `docker compose up` serves gridstake on 127.0.0.1:8080, with its journal in a volume.
name: gridstake

services:
  gridstake:
    build: .
    image: gridstake:local
    restart: unless-stopped
    read_only: true
    ports:
      # Set GRIDSTAKE_JWT_SECRET before you publish this beyond loopback.
      - "127.0.0.1:8080:8080"
    environment:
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
    volumes:
      - journal:/data

volumes:
  journal:
