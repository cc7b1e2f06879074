"""A home in which a simulated wearer is enrolled."""

import os
import subprocess
import sys
from pathlib import Path

import f2seal
from f2seal_models import Subject


def enrol(subject: Subject, folder: Path) -> None:
    """Sets F2SEAL_HOME. Training is in a child process, so that torch is not measured later."""
    os.environ["F2SEAL_HOME"] = str(folder / "home")
    subject.write_folder(folder / "captures", seconds=5, takes=0)
    f2seal.create_identity("Ada", passphrase=None)
    wearings = sorted((folder / "captures").rglob("*.wav"))
    command = Path(sys.executable).with_name("f2seal")
    subprocess.run([command, "enroll", *wearings], check=True, stdout=subprocess.DEVNULL)
