"""How many cores this process was given."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

# SLURM, Grid Engine, PBS and LSF, which do not always confine a job to the cores that it asked for.
ALLOCATIONS = ("SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS", "LSB_DJOB_NUMPROC")
MEMBERSHIP, CONTROL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The least of its CPU affinity, its container's quota and its batch job's allocation."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    allocated = [int(text) for name in ALLOCATIONS if (text := os.getenv(name, "")).isdecimal()]
    return min(cores for cores in (visible or 1, *allocated, *_quotas()) if cores > 0)


def _quotas() -> Iterator[int]:
    """Those of its control group and of each above it. joblib reads only the topmost."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else []:
        _, controllers, group = line.split(":", 2)
        if not controllers:
            root, files = CONTROL_GROUPS, ["cpu.max"]
        elif "cpu" in controllers.split(","):  # version 1
            root, files = CONTROL_GROUPS / "cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        else:
            continue
        own = Path(group.lstrip("/"))
        for level in (own, *own.parents):
            with suppress(OSError, ValueError):  # a level may be hidden, or its quota "max"
                text = " ".join((root / level / name).read_text() for name in files)
                quota, period = map(int, text.split())
                yield math.ceil(quota / period)
