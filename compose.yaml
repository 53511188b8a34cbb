# One server with HTTPS. Set DOMAIN and DATABASE_PASSWORD in .env: see docs/operating.md.
x-app: &app
  build: .
  restart: unless-stopped
  environment:
    PUBLIC_URL: https://${DOMAIN:?}
    DATABASE_URL: postgres://app:${DATABASE_PASSWORD:?}@database/app
    BROKER_URL: redis://broker
  volumes: [home:/data]
  depends_on:
    database: {condition: service_healthy}
    broker: {condition: service_started}

services:
  web: *app
  worker:
    <<: *app
    command: [worker]
  database:
    image: postgres:17
    restart: unless-stopped
    environment: {POSTGRES_USER: app, POSTGRES_PASSWORD: "${DATABASE_PASSWORD:?}"}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck: {test: pg_isready -h 127.0.0.1 -U app, interval: 5s}
  broker:
    image: redis:7
    restart: unless-stopped
  proxy:
    image: caddy:2
    restart: unless-stopped
    environment: {DOMAIN: "${DOMAIN:?}"}
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data, ./Caddyfile:/etc/caddy/Caddyfile:ro]

volumes: {home: {}, database: {}, certificates: {}}
