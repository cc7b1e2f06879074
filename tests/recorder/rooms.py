"""What the virtual headset's microphone hears. A room maps 1024 played frames to 1024 heard."""

import time

import numpy as np
from scipy import signal

from f2seal import Probe
from f2seal.echo.band import SOUND_M_PER_S
from f2seal_models.simulator import headset
from f2seal_models.simulator.geometry import paths
from f2seal_models.simulator.propagation import through_paths
from f2seal_models.simulator.speech import HOP, RATE_HZ, Speech, active_rms, talk

BLOCK = 1024
HEAD_START = 32 * BLOCK  # the virtual headset's opening zeros
STRIDE = 20 * HOP
OVERLAP = 2 * HOP  # longer than any path
STANDARD_AMPLITUDE = 10 ** (-30 / 20)  # of the played probe that gives the simulator's conditions


def talking(subject, seconds, seed=0, *, face_moves=True):
    speech = talk(subject.unseen, seconds, np.random.default_rng(seed))
    return speech if face_moves else Speech(speech.samples, np.zeros_like(speech.motion_mm))


class Worn:
    """The simulator, as a stream: the played probe comes back off a face, with its speech."""

    def __init__(self, wearer, speech, seed=0):
        self._wearer, self._rng = wearer, np.random.default_rng(seed)
        self._played = np.zeros(OVERLAP + headset.RESPONSE_FRAMES - 1, np.float32)
        self._heard = np.zeros(STRIDE, np.float32)
        self.put_on(speech)

    def put_on(self, speech):
        """A new wearing, in which `speech` is said over and over."""
        wearer, rng, conditions = self._wearer, self._rng, self._wearer.conditions
        fit = wearer.fit.put_on(rng, shift_mm=conditions.shift_mm)
        tremor = headset.wander(rng, speech.motion_mm.shape, 0.3) * headset.TREMOR_MM
        sway = headset.wander(rng, (len(tremor), 3), 1.0) * headset.SWAY_MM
        lengths_mm, amplitudes = paths(wearer.face, fit, speech.motion_mm + tremor, sway)
        delays = lengths_mm / 1000 / SOUND_M_PER_S * RATE_HZ
        seated_db = wearer.response_db + headset.ripple(rng) * conditions.response_change_db
        response = headset._with_room(seated_db, rng, wearer.probe)

        sample = signal.oaconvolve(Probe().signal(0, STRIDE) * STANDARD_AMPLITUDE, response)
        echo = through_paths(sample, delays[: STRIDE // HOP], amplitudes[: STRIDE // HOP])
        probe_rms = headset.SPEECH_RMS * 10 ** (-conditions.probe_below_speech_db / 20)
        response *= probe_rms / np.sqrt(np.mean(echo**2))
        in_band = (wearer.probe.high_hz - wearer.probe.low_hz) / (RATE_HZ / 2)
        self._noise_rms = probe_rms * 10 ** (-conditions.probe_above_noise_db / 20) / in_band**0.5
        voice = speech.samples * headset.SPEECH_RMS / max(active_rms(speech.samples), 1e-9)
        self._wearing, self._step = (response, delays, amplitudes, voice.reshape(-1, HOP)), 0

    def __call__(self, played):
        self._played = np.concatenate([self._played, played])
        needed = OVERLAP + STRIDE + headset.RESPONSE_FRAMES - 1
        if len(self._played) >= needed:
            self._heard = np.concatenate([self._heard, self._stride(self._played[:needed])])
            self._played = self._played[STRIDE:]
        heard, self._heard = np.split(self._heard, [BLOCK])
        return heard

    def _stride(self, played):
        response, delays, amplitudes, voice = self._wearing
        steps = (self._step + np.arange(-OVERLAP // HOP, STRIDE // HOP)) % len(delays)
        self._step += STRIDE // HOP
        sound = signal.fftconvolve(played, response, "valid").astype(np.float32)
        heard = through_paths(sound, delays[steps], amplitudes[steps]) + voice[steps].ravel()
        return heard[OVERLAP:] + self._rng.standard_normal(STRIDE) * self._noise_rms


class Plain:
    """A cheap room with no face in it: a share of what is played, a little hiss, and a sound."""

    def __init__(self, gain=0.05, hiss=2e-4, sound=None):
        self._gain, self._hiss, self._sound = gain, hiss, sound
        self._rng = np.random.default_rng(0)
        self._frames = 0

    def __call__(self, played):
        heard = played * self._gain + self._rng.standard_normal(BLOCK, np.float32) * self._hiss
        if self._sound is not None:
            heard += self._sound.take(self._frames + np.arange(BLOCK), mode="wrap")
        self._frames += BLOCK
        return heard


class Filtered:
    """`room`, heard through an impulse response."""

    def __init__(self, room, response):
        self._room, self._response = room, response
        self._past = np.zeros(len(response) - 1)

    def __call__(self, played):
        both = np.concatenate([self._past, self._room(played)])
        self._past = both[BLOCK:]
        return signal.fftconvolve(both, self._response, "valid")


def hall(direct_to_far_db=-3.0):
    """The impulse response from a loudspeaker a metre or two away."""
    time_s = np.arange(3600) / RATE_HZ
    far = np.random.default_rng(0).standard_normal(len(time_s)) * np.exp(-time_s / 0.02)
    far *= time_s > 0.005
    far *= 10 ** (-direct_to_far_db / 20) / np.linalg.norm(far)
    far[0] = 1
    return far


class Tapped:
    """`room`, with a record of both directions, and `then(seconds)` called after each block."""

    def __init__(self, room, then=lambda seconds: None):
        self._room, self._then = room, then
        self._played, self._heard = [], [np.zeros(HEAD_START, np.float32)]

    def __call__(self, played):
        self._played.append(played)
        self._heard.append(np.asarray(self._room(played), np.float32))
        self._then(self.seconds)
        return self._heard[-1]

    @property
    def seconds(self):
        return len(self._played) * BLOCK / RATE_HZ

    @property
    def heard_s(self):
        """It counts what is still inside the virtual headset, so a loss is never understated."""
        return self.seconds + HEAD_START / RATE_HZ

    @property
    def played(self):
        return np.concatenate(self._played)

    @property
    def heard(self):
        return np.concatenate(self._heard)


class Paced:
    """The virtual headset has no clock. This gives it one, from `from_s` on."""

    def __init__(self, room, from_s=0.0):
        self._room, self._from_s = room, from_s
        self._seconds, self._zero = 0.0, None

    def __call__(self, played):
        self._seconds += BLOCK / RATE_HZ
        if self._seconds > self._from_s:
            self._zero = self._zero or time.monotonic() - self._seconds
            time.sleep(max(self._zero + self._seconds - time.monotonic(), 0))
        return self._room(played)
