"""The cores and memory that this process may use, also inside a container or a SLURM job."""

import os
from pathlib import Path

import psutil

CGROUPS = Path("/sys/fs/cgroup")


def _slurm(name: str) -> int:
    """A number that SLURM has set for this job, or 0."""
    value = os.environ.get(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0


def _slurm_cores() -> int:
    return _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE")


def usable_cores() -> int:
    from loky import cpu_count

    cores = int(cpu_count())
    return min(cores, _slurm_cores() or cores)


def _cgroup_limits() -> list[int]:
    """The memory limits of our control group and those above it, in cgroup v1 or v2."""
    membership = Path("/proc/self/cgroup")
    lines = membership.read_text().splitlines() if membership.exists() else []
    files = []
    for _, controllers, group in (line.split(":", 2) for line in lines):
        for folder in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
            if not controllers:
                files.append(CGROUPS / folder / "memory.max")
            elif "memory" in controllers:
                files.append(CGROUPS / "memory" / folder / "memory.limit_in_bytes")
    limits = [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
    return [int(limit) for limit in limits if limit.isdigit()]


def usable_memory() -> int:
    """Bytes."""
    limits = [psutil.virtual_memory().available, *_cgroup_limits()]
    megabytes = (_slurm("MEM_PER_NODE"), _slurm("MEM_PER_CPU") * (_slurm_cores() or 1))
    return min(limits + [each << 20 for each in megabytes if each])
