"""What changes between conditions."""
