# docpipe with its own PostgreSQL on one machine. See docs/operators/deployment.md.
name: docpipe

x-docpipe: &docpipe
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  ulimits: {core: 0}
  environment:
    DATABASE_URL: postgres://docpipe@database/docpipe
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}
  volumes: [home:/srv/docpipe]

services:
  serve:
    <<: *docpipe
    hostname: docpipe  # Alerts know a disk by its machine's name.
    ports: ["127.0.0.1:8000:8000"]
    depends_on: {database: {condition: service_healthy}}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 2m

  worker:
    <<: *docpipe
    command: [worker, --warm]
    scale: 0  # `serve` has one that uses every core.
    depends_on: {serve: {condition: service_healthy}}

  database:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    # Errors and their statements can quote a document, so they stay out of the log.
    command: >-
      postgres -c log_min_messages=log -c log_min_error_statement=panic -c log_error_verbosity=terse
      -c max_connections=200 -c jit=off -c shared_buffers=512MB -c random_page_cost=1.1
      -c idle_in_transaction_session_timeout=120s
    environment: {POSTGRES_USER: docpipe, POSTGRES_PASSWORD: *password}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=docpipe]
      interval: 5s
      start_period: 1m

volumes:
  home:
  database:
