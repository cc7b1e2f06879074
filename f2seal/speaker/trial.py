"""Running a speaker model once, so that one which cannot run is found before it is relied on."""

import numpy as np

from f2seal.echo.evidence import Evidence
from f2seal.echo.tracker import Lock, Stretch
from f2seal.speaker.features import Features, joined
from f2seal.speaker.model import SpeakerModel
from f2seal.speaker.networks import load_networks


def try_out(model: SpeakerModel) -> None:
    """Raises `UnsafeGraph`."""
    slots = model.probe.sweeps_per_block
    heard = Lock(0, (Stretch(0, slots, 0.0, 0.0, 0, False),))  # or the networks would be skipped
    evidence = Evidence(heard, Evidence.absent(slots).codes)
    zeros = np.zeros(slots, np.float32)
    silence = Features(evidence, joined([None], slots), zeros, zeros, zeros)
    next(load_networks(model).score([silence]))
