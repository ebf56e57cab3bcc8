# The dashboard and Prometheus, for editors that run jdrift in a container: see docs/container.md.
name: jdrift

services:
  monitor:
    image: jdrift
    build:
      context: .
      target: cpu
    command: [monitor, --host, 0.0.0.0]
    # The data folder is private: if it is not user 1000's, add `user: "ID"`.
    volumes: [data:/data]
    # Prometheus shares this network, so both ports are here. Only this machine reaches them.
    ports: ["127.0.0.1:9464:9464", "127.0.0.1:9090:9090"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    network_mode: service:monitor
    volumes: [./deploy/prometheus:/etc/prometheus:ro, series:/prometheus]
    restart: unless-stopped

volumes:
  data:
    name: jdrift
  series:
