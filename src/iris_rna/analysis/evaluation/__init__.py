"""Scores of an ensemble against independent data."""
