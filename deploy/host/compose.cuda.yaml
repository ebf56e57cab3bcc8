# On top of compose.yaml, with JDRIFT_TARGET=cuda.
services:
  replica:
    command: [host, serve, --bind, 0.0.0.0, --device, cuda]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }
