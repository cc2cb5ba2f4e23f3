"""Groups of reads that join two RNAs, or two copies of one."""
