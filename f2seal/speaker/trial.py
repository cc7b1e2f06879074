"""Running a speaker model once, so that one which cannot run is found before it is relied on."""

import numpy as np

from f2seal.echo.evidence import Evidence
from f2seal.echo.tracker import Lock, Stretch
from f2seal.speaker.features import Features
from f2seal.speaker.front_end import load_front_end
from f2seal.speaker.model import SpeakerModel
from f2seal.speaker.networks import load_networks


def try_out(model: SpeakerModel) -> None:
    """Raises `UnsafeGraph`."""
    slots, front_end = model.probe.sweeps_per_block, load_front_end(model.front_end)
    heard = Lock(0, (Stretch(0, slots, 0.0, 0.0, 0, False),))  # or the networks would be skipped
    evidence = Evidence(heard, Evidence.absent(slots, front_end.columns).codes)
    zeros = np.zeros(slots, np.float32)
    inputs = {name: np.zeros((rows, slots), np.float32) for name, rows in front_end.rows.items()}
    silence = Features(evidence, inputs, zeros, zeros, zeros)
    next(load_networks(model).score([silence]))
