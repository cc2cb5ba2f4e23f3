"""Describing, scoring and simulating ensembles."""
