"""Simulated people, for pretraining and negatives when the user has nobody else's captures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from f2seal.probe import Probe
from f2seal.progress import Progress
from f2seal_models.enrolment import Wearing
from f2seal_models.f2key.presets import Preset
from f2seal_models.simulator.scenes import Wearer
from f2seal_models.simulator.speech import RATE_HZ, blocks_of, join
from f2seal_models.simulator.talker import babble

FIRST_PERSON = 1_000_000  # far from the people on whom engines are measured


def simulated_others(preset: Preset, probe: Probe, progress: Progress) -> Iterator[Wearing]:
    for index in range(preset.simulated_people):
        progress("Simulating other people", index, preset.simulated_people)
        person = FIRST_PERSON + index
        rng = np.random.default_rng(person)
        speech = join(babble(person, preset.simulated_s, rng), rng)
        samples = replace(Wearer.draw(person), probe=probe).wear(speech, rng)
        yield Wearing.of(f"simulated person {person}", blocks_of(samples), RATE_HZ, probe, "f2key")
