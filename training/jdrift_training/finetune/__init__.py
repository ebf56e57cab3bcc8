"""Fine-tunes a whole model, or a LoRA adapter."""
