"""A team's host, beside a local model and beside llama.cpp. All of it is on loopback."""
