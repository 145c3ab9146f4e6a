# docs/deployment.md says how to fill `.env` and start this.
name: togaki

x-togaki: &togaki
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    TOGAKI_SECRET_KEY: ${TOGAKI_SECRET_KEY:?set TOGAKI_SECRET_KEY in .env}
    TOGAKI_DATABASE_URL: postgres://togaki:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/togaki
    TOGAKI_REDIS_URL: redis://redis:6379/0
  volumes:
    - home:/var/lib/togaki

x-worker: &worker
  <<: *togaki
  depends_on:
    web:
      condition: service_healthy
  healthcheck:
    test: [CMD, togaki, doctor, --only, local-worker]
    interval: 60s
    timeout: 30s
    start_period: 60s

services:
  web:
    <<: *togaki
    command: [web, --host, 0.0.0.0]
    ports:
      - ${TOGAKI_LISTEN:-127.0.0.1:8000}:8000
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      timeout: 5s
      start_period: 120s

  short-worker:
    <<: *worker
    command: [worker, short]

  quick-worker:
    <<: *worker
    command: [worker, quick]

  long-worker:
    <<: *worker
    command: [worker, long]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: togaki
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, togaki]
      interval: 5s

  # It holds only the ids of queued jobs, which workers announce again, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  postgres:
