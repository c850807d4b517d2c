# Copy .env.example to .env and fill it in, then: docker compose up -d

x-archive: &archive
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://archive:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@db/archive
  volumes:
    - data:/data
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    db:
      condition: service_healthy

services:
  db:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: archive
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, archive]
      interval: 5s
      retries: 20

  web:
    <<: *archive
    command: serve --bind 0.0.0.0:8000
    ports:
      - 127.0.0.1:8000:8000 # For a proxy on this host.
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
      interval: 30s
      start_period: 30s

  worker:
    <<: *archive
    command: worker ${ARCHIVE_LISTS:-}
    healthcheck:
      test: [CMD, gitbox-archive, migrate, --check, --skip-checks]
      interval: 5m
      start_period: 30s

  opensearch:
    profiles: [opensearch]
    image: opensearchproject/opensearch:3
    restart: unless-stopped
    environment:
      discovery.type: single-node
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
      DISABLE_SECURITY_PLUGIN: "true" # It publishes no port, so only these services reach it.
      DISABLE_INSTALL_DEMO_CONFIG: "true"
    volumes:
      - opensearch:/usr/share/opensearch/data
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health"]
      interval: 30s
      start_period: 90s

volumes:
  data:
  postgres:
  opensearch:
