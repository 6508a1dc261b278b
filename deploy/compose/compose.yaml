# One sayso on a durable Redis, reachable from this machine only. docs/deploy.md has the steps.
name: sayso

services:
  sayso:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    command: [serve, --grpc, "0.0.0.0:7471", --http, "0.0.0.0:7472", --url, "http://127.0.0.1:7472", --allow-plaintext, --durable, --policy, /policy]
    environment:
      SAYSO_ADMIN_TOKEN: ${SAYSO_ADMIN_TOKEN:?set it to 32 or more random characters}
      SAYSO_REDIS_URL: redis://redis:6379
    ports:
      - 127.0.0.1:7471:7471
      - 127.0.0.1:7472:7472
    volumes:
      - ./policy:/policy:ro
    networks: [default, store]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s
    depends_on:
      redis:
        condition: service_healthy

  redis:
    image: redis:7.2-alpine
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory, 1gb, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    networks: [store]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 2s
      retries: 30

networks:
  # Whoever can reach Redis can approve anything, so only sayso is on this network.
  store:
    internal: true

volumes:
  redis:
