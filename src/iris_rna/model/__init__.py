"""The immutable types."""
