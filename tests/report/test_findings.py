from dataclasses import replace

from iris_rna.model.duplexes import ReadFates
from iris_rna.report import findings
from iris_rna.report.templating import percent
from iris_rna.report.view import View

STATES = ("((...))((...)).....", "((...)).....((...))")


def test_a_number_of_states_that_was_asked_for_is_no_finding(bare):
    found = bare(*STATES, reads=ReadFates(500))
    assert findings.headline(found) == "2 states, at 50% and 50%"
    assert "cannot all form" in findings.basis(found)
    assert "set in advance" in findings.basis(replace(found, parameters={"k": 2}))
    assert "set in advance" in findings.basis(replace(found, method="paper"))


def test_one_state_is_not_claimed_to_be_the_only_one(bare):
    assert findings.headline(bare(STATES[0])) == "One state, predicted without reads"
    found = bare(STATES[0], reads=ReadFates(500))
    assert "would go unseen" in findings.basis(found)
    assert "cannot show" in findings.basis(replace(found, parameters={"as_proximity": True}))


def test_differences_count_pairs_and_warn_of_overlapping_intervals(bare):
    found = bare(*STATES)
    assert list(findings.differences(View(found))) == [
        "The states share 2 base pairs, and differ in the pairing of 6 of 19 bases."
    ]
    unsure = tuple(replace(state, interval=(0.3, 0.7)) for state in found.structures)
    assert "overlap" in list(findings.differences(View(replace(found, structures=unsure))))[1]


def test_thin_or_poorly_explained_reads_are_flagged(bare):
    def said(used, share):
        return " ".join(
            findings.trust(bare(STATES[0], reads=ReadFates(used), explained_share=share), [])
        )

    assert said(5000, 0.9) == (
        "The result rests on 5,000 usable reads, and the ensemble explains 90% of them."
    )
    assert "That is few" in said(20, 0.9)
    assert "background" in said(5000, 0.2)


def test_shares_do_not_round_to_nothing_or_everything():
    assert [percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
