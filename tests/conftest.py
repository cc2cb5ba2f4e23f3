import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from iris_rna.cli.main import main
from iris_rna.model.rna import Rna
from iris_rna.run.example import write_example_inputs

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The public data set beside the checkout."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def released():
    """Results that released versions wrote, beside the checkout."""
    if not (folder := SHARED_DATA.with_name("released")).is_dir():
        pytest.skip("needs the stored results in ../shared/released")
    return folder


@pytest.fixture
def run_iris(capsys):
    """Run the command in this process: (exit status, stdout, stderr)."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as usage:
            status = usage.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def example_inputs(tmp_path_factory):
    """The FASTA and BAM of `iris example`."""
    return write_example_inputs(tmp_path_factory.mktemp("example"))


@pytest.fixture(scope="session")
def random_rna():
    def make(length, seed=0, alphabet="ACGU"):
        bases = np.random.default_rng(seed).choice(list(alphabet), length)
        return Rna(f"random{length}-{seed}", "".join(bases))

    return make


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("IRIS_FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
