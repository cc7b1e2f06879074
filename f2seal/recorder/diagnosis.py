"""From a headset's readings to what is wrong with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from f2seal.echo.band import Band
from f2seal.recorder.devices import Device
from f2seal.recorder.meter import USABLE_SNR_DB, Echo, Reading
from f2seal.recorder.settings import Headset

MAX_DRIFT_PPM = 200.0  # the tracker acquires up to 250
MAX_WEAKNESS_DB = 25.0  # of the weakest part of the band; real devices show up to 20
MAX_GAIN_SWING_DB = 9.0  # a simulated face alone moves it by 5
MIN_HEARD_SHARE = 0.7
MAX_SINKING_DB = 10.0
NARROWBAND_DB = 55.0  # by which a stream that was upsampled from a telephone band is empty above
MIN_VOICE_DB = -75.0  # in one 40 Hz bin; speech at a usual level gives about -55
RESPONSE_PARTS = 5


class Fault(StrEnum):
    SILENCE = "silence"
    LOUDSPEAKERS = "loudspeakers"
    BLUETOOTH = "bluetooth"
    NARROWBAND = "narrowband"
    NO_PROBE = "no_probe"
    FAINT_PROBE = "faint_probe"
    VOICE_PROCESSING = "voice_processing"
    DRIFT = "drift"
    CLIPPING = "clipping"
    DROPOUTS = "dropouts"
    WEAK_BAND = "weak_band"
    AUTOMATIC_GAIN = "automatic_gain"
    NO_VOICE = "no_voice"


_TOLERABLE = {Fault.WEAK_BAND, Fault.AUTOMATIC_GAIN, Fault.NO_VOICE}


@dataclass(frozen=True)
class Symptom:
    fault: Fault
    value: float | None = None
    """The figure that showed it, where there is one."""

    @property
    def tolerable(self) -> bool:
        return self.fault in _TOLERABLE


@dataclass(frozen=True)
class Diagnosis:
    microphone: Device
    earphones: Device
    headset: Headset
    """With the lowest level that works, and the ear in which it does."""
    symptoms: tuple[Symptom, ...]
    peak_db: float
    snr_db: float | None = None
    drift_ppm: float | None = None
    gain_swing_db: float | None = None
    response_db: tuple[tuple[float, float], ...] = ()
    """Frequencies in Hz, each with its level against the strongest."""

    @property
    def usable(self) -> bool:
        return all(symptom.tolerable for symptom in self.symptoms)


def diagnose_unheard(
    microphone: Device, earphones: Device, headset: Headset, readings: Sequence[Reading]
) -> Diagnosis:
    """Why the probe was heard at no level."""
    peak_db = max(reading.peak_db for reading in readings)
    emptiness_db = min(reading.speech_band_db - reading.probe_band_db for reading in readings)
    if peak_db == float("-inf"):
        fault = Fault.SILENCE
    elif microphone.bluetooth or earphones.bluetooth:
        fault = Fault.BLUETOOTH
    elif all(reading.clipped for reading in readings):
        fault = Fault.CLIPPING
    elif emptiness_db > NARROWBAND_DB or microphone.rate_hz < 2 * headset.probe.high_hz:
        fault = Fault.NARROWBAND
    else:
        fault = Fault.NO_PROBE
    return Diagnosis(microphone, earphones, headset, (Symptom(fault),), peak_db)


def diagnose(
    microphone: Device,
    earphones: Device,
    headset: Headset,
    *,
    quiet: Echo,
    talking: Sequence[Reading],
    dropouts: int,
) -> Diagnosis:
    """`quiet` was measured before the wearer talked, at the same level."""
    echoes = [reading.echo for reading in talking if reading.echo] or [quiet]
    peak_db = max(reading.peak_db for reading in talking)
    gains_db = np.concatenate([echo.gain_db for echo in echoes])
    low_db, high_db = np.percentile(gains_db, [5, 95]).tolist()
    sinking_db = float(np.median(quiet.gain_db) - np.median(echoes[-1].gain_db))
    snr_db = float(np.median([echo.snr_db for echo in echoes]))
    drift_ppm = float(np.median([echo.drift_ppm for echo in echoes]))
    response_db = _response(quiet, Band(headset.probe, headset.probe.rate_hz))
    weakest_hz, weakest_db = min(response_db, key=lambda part: part[1])

    def symptoms() -> Iterator[Symptom]:
        heard = sum(reading.echo is not None for reading in talking) / len(talking)
        sunk = sinking_db > MAX_SINKING_DB and quiet.snr_db - snr_db > MAX_SINKING_DB
        if heard < MIN_HEARD_SHARE or sunk:
            yield Symptom(Fault.VOICE_PROCESSING)
        elif snr_db < USABLE_SNR_DB:
            yield Symptom(Fault.FAINT_PROBE, snr_db)
        elif high_db - low_db > MAX_GAIN_SWING_DB:
            yield Symptom(Fault.AUTOMATIC_GAIN, high_db - low_db)
        if abs(drift_ppm) > MAX_DRIFT_PPM:
            yield Symptom(Fault.DRIFT, drift_ppm)
        if any(reading.clipped for reading in talking):
            yield Symptom(Fault.CLIPPING)
        if dropouts:
            yield Symptom(Fault.DROPOUTS, dropouts)
        if weakest_db < -MAX_WEAKNESS_DB:
            yield Symptom(Fault.WEAK_BAND, weakest_hz)
        if max(reading.speech_band_db for reading in talking) < MIN_VOICE_DB:
            yield Symptom(Fault.NO_VOICE)

    found = tuple(symptoms())
    swing_db = high_db - low_db
    return Diagnosis(
        microphone, earphones, headset, found, peak_db, snr_db, drift_ppm, swing_db, response_db
    )


def _response(echo: Echo, band: Band) -> tuple[tuple[float, float], ...]:
    hz = np.array_split(band.omega / (2 * np.pi) * band.rate_hz, RESPONSE_PARTS)
    levels = [float(np.median(part)) for part in np.array_split(echo.response_db, RESPONSE_PARTS)]
    return tuple(
        (float(part.mean()), level - max(levels)) for part, level in zip(hz, levels, strict=True)
    )
