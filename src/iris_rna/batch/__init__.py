"""Many RNAs, on any `concurrent.futures` executor."""
