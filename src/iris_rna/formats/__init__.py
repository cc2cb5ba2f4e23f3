"""Parsers and writers: the one place that knows a format, or counts from 1."""
