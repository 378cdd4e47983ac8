# Put the three secrets in .env, each made with `openssl rand -hex 32`, and run `docker compose up`.
services:
  sayso:
    build: .
    restart: unless-stopped
    read_only: true
    # Runs get SAYSO_DRAIN_TIME to finish, which is 5 minutes. A delivery that is under way then may take 2 more.
    stop_grace_period: 8m
    ports: ["127.0.0.1:8080:8080"]
    environment:
      DATABASE_URL: postgres://sayso:${POSTGRES_PASSWORD:?set it in .env}@postgres/sayso
      SAYSO_ADMIN_KEY: ${SAYSO_ADMIN_KEY:?set it in .env}
      SAYSO_SECRET_KEY: ${SAYSO_SECRET_KEY:?set it in .env}
      SAYSO_PREVIOUS_SECRET_KEY:
      SAYSO_PUBLIC_URL:
      SAYSO_ALLOW_PRIVATE:
      SAYSO_MODEL:
      OPENAI_BASE_URL:
      OPENAI_API_KEY:
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sayso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the image first runs Postgres on its socket alone, to set it up.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "sayso"]
      interval: 2s
      retries: 30

volumes:
  postgres:
