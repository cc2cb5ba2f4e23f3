"""From inputs to jobs: one RNA or many, on any executor."""
