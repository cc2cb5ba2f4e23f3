import os

import pytest

from iris_rna.runtime.machine import usable_cores, usable_memory


@pytest.fixture
def slurm(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)
    return lambda **job: [monkeypatch.setenv(f"SLURM_{k}", str(v)) for k, v in job.items()]


@pytest.mark.parametrize(
    ("job", "megabytes"),
    [
        ({"MEM_PER_NODE": 7}, 7),
        ({"MEM_PER_CPU": 5}, 5),
        ({"MEM_PER_CPU": 5, "CPUS_ON_NODE": 4}, 20),
        ({"MEM_PER_CPU": 5, "CPUS_ON_NODE": 4, "CPUS_PER_TASK": 2}, 10),
    ],
)
def test_a_slurm_job_limits_memory(slurm, job, megabytes):
    slurm(**job)
    assert usable_memory() == megabytes << 20


def test_a_slurm_job_limits_cores_but_adds_none(slurm):
    cores = usable_cores()
    for given, expected in ((1, 1), (100_000, cores), (0, cores), ("", cores)):
        slurm(CPUS_PER_TASK=given)
        assert usable_cores() == expected
