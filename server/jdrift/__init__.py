"""Local Java code completion that knows which Java a module is written in."""

import os

# ONNX Runtime and the Hugging Face libraries read these as they are imported, so any later is too
# late. Child processes inherit them.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
