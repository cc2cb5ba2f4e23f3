import json

import pytest

import iris_rna as iris

NINE = ["SNORA73", "RMRP", "U4atac", "SNORD16", "snaR-A", "SCARNA6", "SNORD17", "snoU85", "SNORA62"]


@pytest.mark.parametrize("name", NINE)
def test_ensembles_and_scores_are_the_published_ones(data, name):
    paper = data / "paper"
    expected = json.loads((paper / "expected.json").read_text())[name]
    matrix = None if name == "RMRP" else paper / f"mutual-information/{name}.tsv.gz"
    reads = paper / f"reads/{name}.bam"
    found = iris.predict_each_k(paper / "references.fa", reads, (1, 2, 3), method="paper")
    assert found[1].reads.used == expected["reads"]
    assert list(found[1].domains[0].candidates) == expected["candidates"]
    for k, ensemble in found.items():
        published = expected["ensembles"][str(k)]
        assert {s.dot_bracket: s.proportion for s in ensemble.structures} == pytest.approx(
            {s["dot_bracket"]: s["proportion"] for s in published["structures"]}, abs=1e-3
        )
        evidence = {"reactivity": paper / "icSHAPE.out", "mutual_information": matrix}
        scores = iris.evaluate(ensemble, **evidence).scores
        assert len(scores["IRIS"]) == (2 if matrix else 1)
        for score, value in scores["IRIS"].items():
            assert value == pytest.approx(published[score], abs=0.1)
            assert scores["MFE"][score] == pytest.approx(expected["mfe"][score], abs=0.1)
