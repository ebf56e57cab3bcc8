"""LoRA adapters: read from PEFT's format, kept for each model and level, and routed."""
