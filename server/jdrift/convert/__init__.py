"""From a Hugging Face checkpoint to a checked folder of ONNX graphs, on numpy alone."""
