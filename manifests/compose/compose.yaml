# From the checkout's root, with .env filled in:
#   docker compose -f manifests/compose/compose.yaml up --build
name: dossier

services:
  dossier:
    build: ../..
    env_file: ../../.env
    environment:
      REDIS_URL: redis://redis:6379
      DOSSIER_DATA_DIR: /data
    volumes:
      - index:/data
    depends_on:
      redis:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

  redis:
    image: redis:8
    # Stock Redis loses recent writes in a crash. Reports must never be evicted.
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  index: # can be rebuilt
  redis: # holds every report: back it up
