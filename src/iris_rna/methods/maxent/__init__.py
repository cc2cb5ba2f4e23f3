"""Our method: the Boltzmann ensemble, reweighted just enough to explain the reads."""
