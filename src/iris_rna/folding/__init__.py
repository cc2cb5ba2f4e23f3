"""The folding kernel. It knows nothing of reads."""
