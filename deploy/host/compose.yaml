# A team's host, as two replicas behind nginx: see docs/host.md.
name: jdrift-host

services:
  replica:
    image: jdrift:${JDRIFT_TARGET:-cpu}
    build:
      context: ../..
      target: ${JDRIFT_TARGET:-cpu}
    command: [host, serve, --bind, 0.0.0.0]
    volumes: [data:/data]
    deploy:
      replicas: 2
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/ready')"]
      start_period: 5m
    stop_grace_period: 15s
    restart: unless-stopped

  nginx:
    image: nginx:1.28-alpine
    depends_on: [replica]
    ports: ["443:8443"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./replicas.conf:/etc/nginx/replicas.conf:ro
      - ./tls:/etc/nginx/tls:ro
    restart: unless-stopped

volumes:
  data:
