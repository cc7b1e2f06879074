"""Running tests, for the tables whose figures the tests measure."""

import re
import subprocess
import sys

from catalogue import ROOT


def passed(file: str, *tests: str) -> str:
    """What the tests printed. If one fails or is skipped, there is no figure."""
    chosen = [f"tests/{file}::{test}" for test in tests]
    command = [sys.executable, "-m", "pytest", "-qs", "-rs", *chosen]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if done.returncode or re.search(r"^SKIPPED", done.stdout, re.MULTILINE):
        raise SystemExit(f"{done.stdout}\ntests/{file}: a test failed or was skipped.")
    return done.stdout
