"""The cores and memory that this process may use, also inside a container or a SLURM job."""

import os
from pathlib import Path

import psutil

CGROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    from loky import cpu_count

    return int(cpu_count())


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
    if (megabytes := os.environ.get("SLURM_MEM_PER_NODE", "")).isdigit() and int(megabytes):
        limits.append(int(megabytes) << 20)
    return min(limits)
