"""Benchmarks and reports."""

import jdrift  # noqa: F401 - it turns telemetry off before a module here imports a library
