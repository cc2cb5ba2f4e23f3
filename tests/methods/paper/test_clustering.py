import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from iris_rna.folding.constrained import Folds
from iris_rna.methods.paper.clustering import representatives
from iris_rna.runtime.crew import Crew


@pytest.mark.parametrize("seed", range(20))
def test_the_clusters_are_scipys_through_ties_and_copies(seed):
    random, count, clusters = np.random.default_rng(seed), 700, 30
    holds = random.random((count, 14)) < 0.25
    partners, energies = np.where(holds, 20, -1).astype(np.int16), random.random(count)
    members = [[row] for row in range(count)]
    for a, b in linkage(pdist(holds, "cityblock"), "average")[: count - clusters, :2].astype(int):
        members.append(members[a] + members[b])
        members[a] = members[b] = []
    expected = [min(rows, key=energies.item) for rows in sorted(filter(None, members), key=min)]
    assert representatives(Folds(partners, energies), clusters, Crew(2)).tolist() == expected
