# The production stack. Copy .env.example to .env first: see docs/guides/deploying.md.

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 20m, max-file: "5"}

x-site: &site
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  volumes: ["files:/var/lib/brierpatch"]  # data files, which every service must see
  environment: &environment
    SITE_URL: ${SITE_URL:?Set SITE_URL in .env}
    SECRET_KEY: ${SECRET_KEY:?Set SECRET_KEY in .env}
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    DATABASE_URL: postgres://brierpatch@postgres:5432/brierpatch
    REDIS_URL: redis://redis:6379/0
    BRIERPATCH_JSON_LOGS: "true"
    BRIERPATCH_HEARTBEAT_FILE: /tmp/heartbeat
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}
  # For the services with no port.
  healthcheck:
    test: [CMD-SHELL, 'find "$$BRIERPATCH_HEARTBEAT_FILE" -newermt "1 minute ago" | grep -q .']
    interval: 10s
    start_period: 60s

x-scoring: &scoring
  <<: *site
  command: [celery, --app, config.celery, --quiet, worker, --queues, scoring, --hostname, scoring@%h, --without-mingle, --without-gossip]
  stop_grace_period: 60s

services:
  web:
    <<: *site
    command: [gunicorn, --config, "python:config.gunicorn", --bind, "0.0.0.0:8000"]
    ports: ["${BRIERPATCH_LISTEN:-127.0.0.1:8000}:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz', timeout=8)"]
      interval: 10s
      start_period: 60s

  scoring:
    <<: *scoring
    deploy:
      replicas: ${BRIERPATCH_CPU_WORKERS:-1}

  # One worker, on one card. For another card, copy this service and change its device_ids.
  scoring-gpu:
    <<: *scoring
    profiles: [gpu]
    environment:
      <<: *environment
      BRIERPATCH_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, device_ids: ["0"], capabilities: [gpu]}]

  # Mail, experiments, and all other work that must not hold up a board.
  background:
    <<: *site
    command: [celery, --app, config.celery, --quiet, worker, --queues, background, --hostname, background@%h, --without-mingle, --without-gossip]

  sweeper:
    <<: *site
    command: [python, manage.py, sweep]

  migrate:
    <<: *site
    command: [python, manage.py, migrate, --no-input]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck: {disable: true}

  postgres:
    <<: *service
    image: postgres:17
    # The timeout frees the locks of a process that froze inside a transaction.
    command: [postgres, -c, max_connections=100, -c, idle_in_transaction_session_timeout=5min]
    environment:
      POSTGRES_USER: brierpatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    shm_size: 256m
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, because the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, brierpatch]
      interval: 5s
      start_period: 60s

  # It holds nothing that the database does not, so it saves nothing. Past its memory, sends fail and wait.
  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, "", --maxmemory, 256mb]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  database:
  files:
