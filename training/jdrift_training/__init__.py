"""What makes models and their data: export, the corpus, datasets and training."""

import jdrift  # noqa: F401 - it turns telemetry off before a module here imports a library
