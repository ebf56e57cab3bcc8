"""What makes models and their data: export, the corpus, datasets and training."""
