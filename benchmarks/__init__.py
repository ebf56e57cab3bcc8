"""The project's own measurements of speed and quality. Not shipped."""

import jdrift  # noqa: F401 - it turns off the libraries' telemetry
