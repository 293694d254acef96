# One server, Redis and two workers: docker compose up --build
# More workers: docker compose up --scale worker=6
x-lmc: &lmc
  build: .
  read_only: true
  tmpfs: [/tmp]
  init: true
  restart: unless-stopped
  depends_on: [redis]
  environment:
    LMC_BROKER: redis://redis:6379/0
    LMC_ALLOWED_HOSTS: ${LMC_ALLOWED_HOSTS:-localhost}

services:
  server:
    <<: *lmc
    # For a class, set LMC_PUBLISH=0.0.0.0. There is no login.
    ports: ["${LMC_PUBLISH:-127.0.0.1}:8050:8050"]
    volumes: [home:/data]
    networks: [default, jobs]

  worker:
    <<: *lmc
    command: [worker]
    healthcheck:
      disable: true
    deploy:
      replicas: 2
    networks: [jobs]

  # Redis has no password, so it has no published port and no route to the outside. It keeps nothing.
  redis:
    image: docker.io/library/redis:7-alpine
    command: [redis-server, --save, "", --appendonly, "no"]
    restart: unless-stopped
    networks: [jobs]

networks:
  jobs:
    internal: true

volumes:
  home:
