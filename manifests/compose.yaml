# From the repository's root, with the bot's settings and POSTGRES_PASSWORD (letters and digits) in .env:
#   docker compose --env-file .env -f manifests/compose.yaml up -d
name: whenbot

services:
  whenbot:
    build:
      context: ..
      dockerfile: manifests/Dockerfile
    env_file: ../.env
    environment:
      WHENBOT_DATABASE_URL: postgresql://whenbot:${POSTGRES_PASSWORD:?set it in .env}@database/whenbot
      # Whatever .env says, since the port below and the image's health check go by it.
      WHENBOT_WEB: 0.0.0.0:8340
    # The container has its own WHENBOT_HOME. To keep your agents and the budget from `whenbot init`, copy
    # whenbot.toml beside .env, make it readable by the container's user, and add:
    #   volumes: [../whenbot.toml:/data/whenbot.toml:ro]
    ports:
      # For other machines, put an HTTPS proxy in front, and set WHENBOT_WEB_URL in .env.
      - 127.0.0.1:8340:8340
    depends_on:
      database:
        condition: service_healthy
    restart: unless-stopped
    # Time for running prompts, and then for the posts under way.
    stop_grace_period: 30s

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: whenbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=whenbot"]
      interval: 5s
    restart: unless-stopped

volumes:
  database:
