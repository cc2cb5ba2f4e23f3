import numpy as np
import pytest

from iris_rna.formats.bedpe import write_bedpe
from iris_rna.model.duplexes import Pile
from iris_rna.model.rna import Rna, Span
from iris_rna.reads import read_duplexes
from iris_rna.reads.reference import COMPLEMENT


def deletion(count, gap_start=140, gap_end=200):
    lengths = np.random.default_rng(0).integers(15, 45, (count, 2))
    return np.column_stack(
        [gap_start - lengths[:, 0], [gap_start] * count, [gap_end] * count, gap_end + lengths[:, 1]]
    )


@pytest.mark.parametrize("kind", ["gapped.sam", "bedpe"])
def test_a_deletion_is_set_aside_and_listed(files, ragged, arms_of, kind):
    arms = ragged(300)
    library = files.read(files.reads([*arms, *deletion(2000), *deletion(100, 141, 201)], kind))
    assert arms_of(library) == sorted(arms.tolist())
    assert library.fates_of("rna").piles == (Pile(Span(140, 200), 2000), Pile(Span(141, 201), 100))
    assert library.fates.dropped == {"pile on one breakpoint": 2100}
    assert "141-200 (2,000 reads)" in library.notes[0]


def test_piles_can_be_kept(files):
    path = files.reads(deletion(100))
    assert (files.read(path).fates.used, files.read(path, keep_piles=True).fates.used) == (0, 100)


def test_a_pile_of_points_counts_once(files, ragged):
    assert files.read(files.reads([*ragged(300), *deletion(500)], "juicer")).fates.used == 301


def test_a_backward_ligation_is_no_deletion_even_when_read_again(files):
    duplexes = files.read(files.reads(deletion(100), "hyb")).duplexes("rna")
    write_bedpe(files.folder / "out.bedpe", {"rna": duplexes})
    assert duplexes.total == files.read(files.folder / "out.bedpe").fates.used == 100


@pytest.mark.parametrize("copied", [1, 30, 300])
def test_hundredfold_pcr_copies_change_next_to_nothing(files, ragged, copied):
    arms = ragged(300)
    library = files.read(files.reads([*arms, *arms[:copied].repeat(99, axis=0)]))
    assert library.fates.used == pytest.approx(300, abs=3)
    assert library.fates.total == 300 + 99 * copied
    assert set(map(tuple, library.duplexes("rna").arms)) == set(map(tuple, arms))


@pytest.mark.parametrize("spread", [3, 7, 14])
def test_a_deep_library_keeps_its_reads_and_proportions(files, ragged, spread):
    arms = ragged(300_000, ((25, 100), (60, 170)), (0.9, 0.1), spread)
    duplexes = files.read(files.reads(arms)).duplexes("rna")
    assert duplexes.total >= 0.999 * len(arms)
    assert np.mean(duplexes.arms[:, 2] < 120) == pytest.approx(0.9, abs=0.002)


def test_a_small_file_of_identical_rows_is_kept_whole(files):
    arms = [[10, 30, 60, 80]] * 70 + [[100, 120, 160, 180]] * 30
    assert files.read(files.reads(arms)).fates.used == 100


def test_the_order_of_records_leaves_no_trace(files, ragged):
    two_gaps = [files.line(f"m{n}", 0, "rna", 5, f"20M10N20M{10 + n}N20M") for n in range(60)]
    one_gap = files.reads(ragged(100), "gapped.sam").read_text().splitlines()[1:]
    forward, backward = (files.read(files.sam((two_gaps + one_gap)[::step])) for step in (1, -1))
    assert forward.fates == backward.fates
    assert forward.fates.piles
    assert np.array_equal(forward.duplexes("rna").arms, backward.duplexes("rna").arms)


def around(count, left, right, seed=0):
    """Duplexes whose inner ends scatter by up to 12 nt."""
    arms = deletion(count, left, right)
    return arms + np.random.default_rng(seed).integers(-12, 13, (count, 2)).repeat(2, axis=1)


def test_a_duplex_at_favoured_cut_sites_is_kept(files):
    one_site = around(40, 140, 212)
    one_site[:, :2] = deletion(40)[:, :2]
    assert files.read(files.reads([*deletion(60), *one_site])).fates.used == 100


def test_a_pile_whose_arms_pair_is_kept(files):
    bases = files.rna.sequence
    helix = bases[115:135].translate(COMPLEMENT)[::-1]
    rna = Rna("rna", bases[:205] + helix + bases[225:])
    assert read_duplexes(files.reads(deletion(60)), rna).fates.used == 60


def test_a_deletion_in_a_hot_spot_is_set_aside(files):
    busy = around(3000, 140, 200)
    library = files.read(files.reads([*busy, *deletion(300)]))
    assert [pile.gap for pile in library.fates.piles] == [Span(140, 200)]
    assert library.fates.used == pytest.approx(3000, abs=15)


@pytest.mark.parametrize(
    ("motif", "counts", "kind"),
    [
        ("ACGAAC", (8, 2, 1), "gapped.sam"),
        ("", (50, 6, 1), "bedpe"),
        ("", (6, 4, 2), "gapped.sam"),
        ("ACGAAC", (12, 2, 1), "juicer"),
    ],
)
def test_rare_leader_body_junctions_are_set_aside(files, ragged, motif, counts, kind):
    bases, bodies = files.bases(3000), (1200, 1900, 2500)
    for site in 70, *bodies:
        bases = bases[:site] + motif + bases[site + len(motif) :]
    jumps = [row for n, body in zip(counts, bodies, strict=True) for row in deletion(n, 70, body)]
    true = ragged(100, [(58, 2800), (500, 700)])
    path = files.reads([*true, *jumps], kind)
    path.write_text(path.read_text().replace("LN:300", "LN:3000"))
    library = read_duplexes(path, Rna("rna", bases))
    assert library.fates.used == 100
    assert "subgenomic" in library.notes[0]


def across(start, end, count=40):
    """Reads of 70 nt that run from `end` into `start`."""
    return [[start, start + 70 - n, end - n, end] for n in range(15, 15 + count)]


@pytest.mark.parametrize("kind", ["chimeric.sam", "bedpe"])
def test_a_circles_origin_is_no_duplex(files, ragged, kind):
    library = files.read(files.reads([*ragged(50, [(100, 200)]), *across(0, 300)], kind))
    assert (library.fates.used, library.fates.dropped["across a circle's junction"]) == (50, 40)
    assert "looks circular" in library.notes[0]


@pytest.mark.parametrize("kind", ["gapped.sam", "bedpe"])
def test_a_duplex_of_the_rnas_two_ends_is_no_circle(files, ragged, kind):
    arms = np.clip(ragged(100, [(8, 292)], spread=14), 0, 300)
    assert files.read(files.reads(arms, kind)).fates.used == 100


@pytest.mark.parametrize(("flanks", "used"), [(("AG", "GU"), 0), (("CC", "CC"), 40)])
def test_a_back_splice_is_known_by_its_splice_sites(files, flanks, used):
    bases = files.rna.sequence
    rna = Rna("rna", bases[:48] + flanks[0] + bases[50:250] + flanks[1] + bases[252:])
    assert read_duplexes(files.reads(across(50, 250), "hyb"), rna).fates.used == used
