"""How well the guard agrees with javac, and what it costs."""
