"""Stored models, and running them on ONNX Runtime."""
