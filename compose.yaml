# Set TESLIM_SECRET and POSTGRES_PASSWORD in .env first. Any other setting there reaches Teslim too.
x-teslim: &teslim
  build: .
  restart: unless-stopped
  stop_grace_period: 40s
  env_file: .env
  environment:
    DATABASE_URL: postgres://teslim@postgres/teslim
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    TESLIM_SECRET: ${TESLIM_SECRET:?set it in .env}
    TESLIM_URL: ${TESLIM_URL:-http://localhost:3000}
    TESLIM_HOST: 0.0.0.0
  depends_on:
    postgres:
      condition: service_healthy
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/api/v1/ready').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 15s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: teslim
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=teslim]
      interval: 2s
      retries: 30

  web:
    <<: *teslim
    command: [web, --port, '3000']
    ports:
      - 127.0.0.1:3000:3000

  worker:
    <<: *teslim
    command: [worker, --port, '3000']

volumes:
  postgres:
