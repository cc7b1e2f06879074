"""Testing a headset: the probe rises from its faintest until it is heard well, and no further."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from f2seal.recorder.diagnosis import Diagnosis, Fault, Symptom, diagnose, diagnose_unheard
from f2seal.recorder.listener import Listener
from f2seal.recorder.meter import GOOD_SNR_DB, Reading
from f2seal.recorder.record import NONCE_BYTES
from f2seal.recorder.settings import FADE_S, MAX_LEVEL_DB, MIN_LEVEL_DB, Ear, Headset
from f2seal.recorder.stream import Stream

STEP_DB = 6.0
HEADROOM_DB = 4.0  # speech, and the next wearing, take some of the echo away
ROUND_TRIP_S = 1.0  # at most
TALK_S = 8


@dataclass(frozen=True)
class Trial:
    """What is being tried now. The wearer keeps quiet until `talk_s` counts down."""

    ear: Ear
    level_db: float
    talk_s: int | None = None


def examine_headset(
    headset: Headset,
    *,
    either_ear: bool = True,
    watch: Callable[[Trial], None] = lambda trial: None,
) -> Diagnosis:
    """It starts with `headset.ear`, ignores its level, and saves nothing."""
    faintest = replace(headset, level_db=MIN_LEVEL_DB)
    with Stream(faintest, headset.probe, os.urandom(NONCE_BYTES)) as stream:
        listener = Listener(stream)
        readings = listener.readings()
        devices = stream.microphone, stream.earphones

        def settled(setting: Headset) -> Iterator[Reading]:
            watch(Trial(setting.ear, setting.level_db))
            start = stream.play(setting) + (FADE_S + ROUND_TRIP_S) * setting.probe.rate_hz
            return (reading for first_frame, reading in readings if first_frame >= start)

        tried: list[tuple[Headset, Reading]] = []
        for ear in (headset.ear, headset.ear.other)[: 1 + either_ear]:
            for level_db in np.arange(MIN_LEVEL_DB, MAX_LEVEL_DB + 1, STEP_DB).tolist():
                setting = replace(headset, ear=ear, level_db=level_db)
                reading = next(settled(setting))
                tried.append((setting, reading))
                if listener.loudspeakers or (reading.echo and reading.echo.from_loudspeakers):
                    return Diagnosis(
                        *devices, setting, (Symptom(Fault.LOUDSPEAKERS),), reading.peak_db
                    )
                if not listener.sounded:  # a louder probe would not help a dead microphone
                    return diagnose_unheard(*devices, headset, [reading])
                if reading.echo and reading.echo.snr_db >= GOOD_SNR_DB + HEADROOM_DB:
                    break
            if tried[-1][1].echo:
                break

        heard = [(setting, reading.echo) for setting, reading in tried if reading.echo]
        if not heard:
            return diagnose_unheard(*devices, headset, [reading for _, reading in tried])
        setting, quiet = heard[-1]
        seconds = settled(setting)
        watch(Trial(setting.ear, setting.level_db, TALK_S))
        talking = []
        for reading in islice(seconds, TALK_S):
            talking.append(reading)
            watch(Trial(setting.ear, setting.level_db, TALK_S - len(talking)))
    return diagnose(*devices, setting, quiet=quiet, talking=talking, dropouts=listener.dropouts)
