"""Files to types and back: the only place that knows a format or counts from 1."""
