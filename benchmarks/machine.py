"""The line under a table of timings that says what they were measured on."""

import os
import platform
from pathlib import Path


def machine() -> str:
    """Call it before measuring, so that the load is that of other work."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return (
        f"{next(names, platform.machine())}, {len(os.sched_getaffinity(0))} cores, "
        f"Python {platform.python_version()}, load {os.getloadavg()[0]:.1f} at the start"
    )
