name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # .ci/run installs Debian's packages, as root. This image adds Node, git, make and Python 3.11.
    container: node:22-bookworm
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # tests/upgrade runs the last release
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: apt-get update -qq && apt-get install -y -qq python3-venv python3-dev
      - run: .ci/run
