"""How many reads chance would put at a place: the most that any of four nulls expects.

    smooth     (reads of that span) x (coverage at one arm) x (coverage at the other)
    slid       the reads of just that span, slid along the RNA
    shuffled   the arms of reads of like or longer span, joined at random
    stripes    what either arm is ligated to all along the RNA

Coverage matters because a much-read stretch is ligated to everything. It leaves out a place's
own reads, since on a short RNA the clusters are the coverage. The first two are fitted robustly:
a cluster counts only with the reads that chance could give it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve1d, map_coordinates, uniform_filter1d

from iris_rna.groups.clusters import first_disc_of_cells
from iris_rna.groups.contact_map import ContactMap, contact_map, sums_around
from iris_rna.groups.significance import Expectation
from iris_rna.groups.stripes import reads_in_stripes
from iris_rna.model.duplexes import Duplexes
from iris_rna.model.read_model import ReadModel

BANDS_PER_OCTAVE = 4  # of spans
LIKE_BANDS = 6  # to either side
ROUNDS = 6
DISTANT = 20  # arm lengths, from which shuffling counts fully
CORE = 0.5  # of a group's radius: the scale on which reads are told from the background


def _window(values: NDArray, weights: NDArray) -> NDArray[np.float64]:
    return convolve1d(values.astype(float), weights, mode="constant")


def _box(table: NDArray, width: int, axis: int = 0) -> NDArray[np.float64]:
    return width * uniform_filter1d(table, width, axis, float, "constant")


class _Nulls:
    """The expected reads in a disc of `radius` around each of `places`."""

    def __init__(self, reads: ContactMap, places: NDArray, radius: float, model: ReadModel) -> None:
        self.reads, self.places, self.radius, self.model = reads, places, radius, model
        self.bases, self.spans = np.arange(reads.length), np.diff(places)[:, 0]
        self.cell_spans = np.diff(reads.points)[:, 0].round().astype(int)
        self.band_of = self._band(self.bases).round().astype(int)
        self.bands = self.band_of[-1] + 1
        # Arm centres keep about half an arm from the ends, and an arm from each other.
        self.room = np.maximum(reads.length - reads.arm - self.bases, radius * 2**0.5)
        self.room[: min(int(reads.arm), self.cell_spans.min())] = 0
        self.room[max(int(reads.length - reads.arm), self.cell_spans.max()) + 1 :] = 0
        offsets = np.arange(-int(radius * 2**0.5), int(radius * 2**0.5) + 1)
        self.chords = np.sqrt(2 * radius**2 - offsets**2)  # the places of each span in a disc
        self.across = 2 * int(radius) + 1
        self.shuffled = self._shuffled()
        self.stripes = reads_in_stripes(reads, places, radius)

    def _band(self, spans: NDArray) -> NDArray[np.float64]:
        return BANDS_PER_OCTAVE * np.log2(np.maximum(2 * spans / self.reads.arm, 1))

    def _at_spans(self, by_span: NDArray) -> NDArray[np.float64]:
        return np.interp(self.spans, self.bases, by_span)

    def _arms(self, counts: NDArray, side: int) -> NDArray:
        """The 5' or 3' arms, by the base at their centre and by their read's band of spans."""
        centres = self.reads.points[:, side].round().astype(int)
        cells = centres * self.bands + self.band_of[self.cell_spans]
        return np.bincount(cells, counts, self.reads.length * self.bands).reshape(-1, self.bands)

    def _even_arms(self, density: NDArray) -> NDArray[np.float64]:
        """The same for both arms, were coverage even."""
        edges = np.searchsorted(self.band_of, np.arange(self.bands + 1))
        reach = np.maximum(self.bases - self.reads.arm / 2, 0).astype(int)
        one_way = np.diff(np.r_[0, np.cumsum(density)][np.minimum(edges, reach[:, None])])
        inside = np.minimum(self.bases, self.bases[::-1]) >= self.reads.arm / 3
        return (one_way + one_way[::-1]) * inside[:, None]

    def _smooth(self, counts: NDArray, own: NDArray) -> Expectation:
        near, model = np.bartlett(BANDS_PER_OCTAVE + 3), self.model
        seen = np.bincount(self.band_of[self.cell_spans], counts, self.bands) + 0.1
        room = np.bincount(self.band_of, self.room)
        density = (_window(seen, near) / np.maximum(_window(room, near), 1))[self.band_of]
        density *= self.room > 0
        by_span = self._at_spans(_window(density, self.chords)) + 1e-9
        tables = [
            _box(_box(table, self.across), 2 * LIKE_BANDS + 1, axis=1)
            for table in (self._arms(counts, 0) + self._arms(counts, 1), self._even_arms(density))
        ]
        mean, dispersion = by_span, np.full(len(own), model.dispersion)
        most = np.inf
        for side in self.places.T:
            where = [side, self._band(self.spans)]
            arms, even = (map_coordinates(t, where, order=1, mode="nearest") for t in tables)
            others = np.maximum(arms - own, 0) + model.coverage_prior
            coverage = others / (np.maximum(even - by_span, even / 4) + model.coverage_prior)
            mean = mean * np.maximum(coverage, model.least_coverage)
            dispersion, most = dispersion + 1 / others, np.minimum(most, others)
        # Two high coverages multiply to more reads than either stripe has.
        mean = np.minimum(mean, np.maximum(most, by_span))
        crossing = np.maximum(self.stripes.min(axis=1) - by_span, 0)
        return Expectation(np.maximum(mean, self.stripes.max(axis=1) + crossing), dispersion)

    def _slid(self, counts: NDArray, own: NDArray) -> NDArray[np.float64]:
        by_span = _window(np.bincount(self.cell_spans, counts, self.reads.length), self.chords)
        chord = self.chords.max()
        elsewhere = np.maximum(self._at_spans(self.room) - chord, chord)
        return (self._at_spans(by_span) - own * chord) / elsewhere

    def _shuffled(self) -> NDArray[np.float64]:
        counts = self.reads.counts
        own = sums_around(self.reads, counts, self.places, self.radius)
        least = np.maximum(self._band(self.spans).astype(int) - BANDS_PER_OCTAVE, 0)
        product = np.full(len(own), np.pi / 4)  # the disc's share of its square
        for side in range(2):
            longer = self._arms(counts, side)[:, ::-1].cumsum(axis=1)[:, ::-1]
            near = _box(longer, self.across)[self.places[:, side].round().astype(int), least]
            product *= np.maximum(near - own, 0)
        # Among near reads, a few true helices look like their own shuffle.
        product *= np.minimum(self.spans / (DISTANT * self.reads.arm), 1)
        return product / np.maximum(longer.sum(axis=0)[least] - own, 1)

    def expected(self, counts: NDArray) -> Expectation:
        """`counts` has the background reads of each cell."""
        own = sums_around(self.reads, counts, self.places, self.radius)
        mean, dispersion = self._smooth(counts, own)
        return Expectation(np.max([mean, self._slid(counts, own), self.shuffled], 0), dispersion)


class Background:
    """The clusters of a `control`, times its `scale`, are background too."""

    def __init__(
        self,
        reads: ContactMap,
        model: ReadModel,
        control: "Background | None" = None,
        scale: float = 1.0,
    ) -> None:
        self.reads, self.model, self.control, self.scale = reads, model, control, scale
        core = CORE * reads.radius
        nulls = _Nulls(reads, reads.points, core, model)
        around = sums_around(reads, reads.counts, reads.points, core)
        self.counts = reads.counts  # of each cell, those that chance could give
        for _ in range(ROUNDS):
            expected = nulls.expected(self.counts)
            surplus = np.maximum(around - 1 - expected.mean, 0)
            sureness = -np.expm1(-((surplus / (model.chance_sds * expected.sd + 1)) ** 2))
            self.counts = reads.counts * (1 - sureness * surplus / around)
        if control:
            clustered = sums_around(control.reads, control.clustered, reads.points, core)
            expected = expected.with_control(clustered, self.scale)
        # A read is no evidence for itself, so a lone one counts for nothing.
        beyond = around - 1 - expected.mean - model.chance_sds * expected.sd
        self.signal_share: NDArray[np.float64] = np.maximum(beyond, 0) / around

    @property
    def chance_share(self) -> NDArray[np.float64]:
        """For each row of the reads, the most of it that chance could give."""
        return (self.counts / self.reads.counts)[self.reads.cell_of]

    @property
    def clustered(self) -> NDArray[np.float64]:
        return self.reads.counts - self.counts

    def at(self, places: NDArray, *, apart: bool = False) -> Expectation:
        """The reads that chance puts within a group's radius of each place.

        Unless the places are taken `apart`, a control's read counts for the first that holds it.
        """
        radius = self.reads.radius
        expected = _Nulls(self.reads, places, radius, self.model).expected(self.counts)
        if self.control is None:
            return expected
        if apart:
            clustered = sums_around(self.control.reads, self.control.clustered, places, radius)
            return expected.with_control(clustered, self.scale)
        group_of = first_disc_of_cells(self.control.reads._replace(radius=radius), places)
        clustered = np.bincount(group_of + 1, self.control.clustered, len(places) + 1)[1:]
        return expected.with_control(clustered, self.scale)


def background_by_sample(duplexes: Duplexes, length: int) -> NDArray:
    """Each sample's reads that lie in no cluster."""
    shares = np.empty(0)
    if duplexes.total:
        model = ReadModel()
        shares = Background(contact_map(duplexes, length, model.radius), model).chance_share
    return np.bincount(duplexes.sample, duplexes.counts * shares, len(duplexes.samples))
