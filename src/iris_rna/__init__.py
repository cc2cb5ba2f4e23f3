"""RNA structure ensembles from crosslinking reads."""
