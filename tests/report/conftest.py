import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import iris_rna
from iris_rna.model.duplexes import Duplexes, ReadFates
from iris_rna.model.ensemble import Ensemble, Helix, State
from iris_rna.model.interactions import Arm, Interaction
from iris_rna.model.rna import Span
from iris_rna.model.structure import PairProbabilities
from iris_rna.report import result_files
from iris_rna.store.output_folder import is_our_page

NAMES = ("simulated", "U3")
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def simulated(length, seed):
    random = np.random.default_rng(seed)
    rna = iris_rna.Rna("simulated", "".join(random.choice(list("ACGU"), length)))
    structures = iris_rna.random_structures(rna, 2)
    reads = iris_rna.simulate(structures, [0.65, 0.35], iris_rna.Experiment(reads=8 * length))
    return rna, reads


@pytest.fixture(scope="session")
def two_states():
    rna, reads = simulated(150, 7)
    ensemble = iris_rna.predict(rna, reads, k=2, threads=1)
    scores = np.random.default_rng(0).beta(0.5, 1.5, len(rna)).tolist()
    return replace(
        ensemble,
        reactivity=(None, *scores[1:]),
        parameters={**ensemble.parameters, "probe": "icSHAPE"},
        reads=ReadFates(ensemble.reads.used, {"short arm": 900, "no gap": 12_000}),
    )


@pytest.fixture(scope="session")
def long_rna():
    """Several domains, a helix between the first and the last, and a partner."""
    ensemble = iris_rna.predict(*simulated(900, 2), k=2, threads=1)
    bridge = Helix(Span(10, 16), Span(880, 886), 0.4, 0.0, 7, (7,))
    stored = ensemble.duplexes
    arms, counts = np.vstack([stored.arms, (5, 25, 870, 890)]), [*stored.counts, 7]
    own, other = (Arm(name, Span(40, 60), "A" * 20, (name, Span(0, 900), "+")) for name in NAMES)
    evidence = {"reads": 9, "reads_by_sample": (9,), "expected": 0.1, "q_value": 1e-6}
    hybrid = "." * 20 + "&" + "." * 20
    return replace(
        ensemble,
        duplexes=Duplexes(arms, counts),
        reads=ReadFates(ensemble.reads.used + 7),
        partners=(
            Interaction(number=3, arms=(own, other), kind="contact", hybrid=hybrid, **evidence),
        ),
        helices=(*ensemble.helices, bridge),
        long_range_helices=(*ensemble.long_range_helices, bridge),
    )


@pytest.fixture(scope="session")
def bare():
    """Makes a result that has structures and nothing else."""

    def make(*dot_brackets, name="bare", **fields):
        states = tuple(State(each, 1 / len(dot_brackets), -1.5) for each in dot_brackets)
        bases = str.maketrans("([{<.)]}>", "GGGGACCCC")
        return Ensemble(
            rna=name,
            sequence=dot_brackets[0].translate(bases),
            method="maxent",
            structures=states,
            pair_probabilities=PairProbabilities.of_mixture(
                [state.pairs for state in states], [state.proportion for state in states]
            ),
            **fields,
        )

    return make


@pytest.fixture
def minimal_json(tmp_path):
    """A folder with the least that an ensemble.json may hold."""
    stored = {
        "format": 1,
        "rna": "tiny",
        "sequence": "GGGGAAAACCCC",
        "method": "maxent",
        "structures": [{"dot_bracket": "((((....))))", "proportion": 1.0, "free_energy": -5.4}],
        "pair_probabilities": [[1, 12, 0.93], [2, 11, 0.99], [3, 10, 1], [4, 9, 0.9]],
        "reads": {"used": 1400, "dropped": {"short arm": 9211}},
        "parameters": {},
        "version": "0",
    }
    (tmp_path / "ensemble.json").write_text(json.dumps(stored))
    return tmp_path


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Writes a result's page, and gives its path."""

    def save(ensemble, folder=None):
        (folder := folder or tmp_path_factory.mktemp("report")).mkdir(exist_ok=True)
        (path := folder / "report.html").write_bytes(result_files(ensemble)["report.html"])
        assert is_our_page(path)
        return path

    return save


@pytest.fixture(scope="session")
def report(saved, two_states):
    return saved(two_states)


@pytest.fixture(scope="session")
def long_report(saved, long_rna):
    return saved(long_rna)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield started
        started.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails on any console message, dialog or request for more."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], offline=True)
    context.set_default_timeout(20_000)
    page, problems = context.new_page(), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append("a dialog opened"), dialog.dismiss()))

    def note(request):
        is_page = request.is_navigation_request() and request.url.startswith("file:")
        if not (is_page or request.url.startswith(("data:", "blob:"))):
            problems.append(request.url)

    def open_file(path, view="", width=1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto("about:blank")
        page.goto(path.as_uri() + (view and f"#{view}"))
        return page

    page.on("request", note)
    yield open_file
    context.close()
    assert problems == []
