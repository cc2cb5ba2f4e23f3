"""The published method: score, generate, pick."""
