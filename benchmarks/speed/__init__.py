"""How fast the deployed model runs, and in how much memory."""
