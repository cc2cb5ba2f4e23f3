"""Duplex groups: clusters of reads, with their background, hybrids and conflicts."""
