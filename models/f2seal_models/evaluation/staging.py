"""The scenes of the papers' tables: a case, a length, and a twist on the standard setting."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from f2seal.echo.band import Samples
from f2seal_models.cases import Case
from f2seal_models.simulator.forgery import Forger
from f2seal_models.simulator.geometry import Face
from f2seal_models.simulator.headset import draw_response
from f2seal_models.simulator.scenes import dubbed
from f2seal_models.simulator.sounds import Sound, over, vocoded
from f2seal_models.simulator.speech import (
    HOP,
    PAUSE_S,
    RATE_HZ,
    TRACK_HZ,
    Speech,
    active_rms,
    interrupted,
    step_power,
    talk,
)
from f2seal_models.simulator.subject import Subject, enough_to_enrol

BACKGROUND_BELOW_DB = 10.0
FAINTER_DB = 10.0
WORD_S = (5, 6)
GUEST_S = (30, 35)
SPLICE_S = (6, 10)
MASTER_S = 120
SHORT_ENROLMENT_S = 75  # of recording, which holds about a minute of speech
LIKENESS = 1 / 3  # of the usual difference between faces, in shape


class Twist(StrEnum):
    NONE = "none"
    SHORT_ENROLMENT = "short enrolment"
    FAINT_PROBE = "faint probe"
    EXACT_FIT = "exact fit"
    LOOSE_FIT = "loose fit"
    OTHER_HEADSET = "another headset"
    NOISE = "noise"
    MUSIC = "music"
    TALKER = "second talker"
    OUT_OF_TIME = "out of time"
    LOOK_ALIKE = "look-alike"
    CLONE = "voice clone"
    INSERTED = "inserted word"
    REPLACED = "replaced word"
    GUEST = "guest"
    SPLICED = "spliced"
    FORGED = "forged echo"


class Scene(NamedTuple):
    case: Case
    seconds: int = 5
    twist: Twist = Twist.NONE

    @property
    def enrolment(self) -> Twist:
        """The twist under which the wearer enrols."""
        anew = self.twist in (Twist.SHORT_ENROLMENT, Twist.FAINT_PROBE)
        return self.twist if anew else Twist.NONE


@dataclass(frozen=True)
class Stage:
    """One simulated person, and the other sounds in their world."""

    name: str
    subject: Subject
    guest: Sequence[Speech] = ()
    noises: Sequence[Sound] = ()
    music: Sequence[Sound] = ()

    def offers(self, scene: Scene) -> bool:
        needs: dict[Twist, Sequence[object]] = {
            Twist.NOISE: self.noises,
            Twist.MUSIC: self.music,
            Twist.TALKER: self.guest,
            Twist.GUEST: self.guest,
        }
        if scene.twist is Twist.SHORT_ENROLMENT and self.subject.wearer.by_phone:
            return False
        return scene.case in self.subject.cases and (
            scene.twist not in needs or bool(needs[scene.twist])
        )

    def twisted(self, twist: Twist) -> Subject:
        subject, usual = self.subject, self.subject.wearer.conditions
        if twist is Twist.SHORT_ENROLMENT:
            taught = enough_to_enrol(subject.taught, SHORT_ENROLMENT_S, pause_s=sum(PAUSE_S) / 2)
            return replace(subject, taught=taught)
        conditions = usual
        if twist is Twist.FAINT_PROBE:
            conditions = replace(
                usual,
                probe_below_speech_db=usual.probe_below_speech_db + FAINTER_DB,
                probe_above_noise_db=usual.probe_above_noise_db - FAINTER_DB,
            )
        elif twist in (Twist.EXACT_FIT, Twist.LOOSE_FIT):
            times = 2 * (twist is Twist.LOOSE_FIT)
            conditions = replace(
                usual,
                shift_mm=times * usual.shift_mm,
                holding_mm=times * usual.holding_mm,
                holding_deg=times * usual.holding_deg,
            )
        elif twist is Twist.OUT_OF_TIME:
            conditions = replace(usual, mouthing_lag_s=0.06)
        return replace(subject, wearer=replace(subject.wearer, conditions=conditions))

    def capture(self, scene: Scene, take: int) -> Samples:
        """Unseen speech, on a new wearing."""
        subject, (case, seconds, twist) = self.twisted(scene.twist), scene
        wearer, face = subject.wearer, None
        rng = np.random.default_rng([subject.person, take, zlib.crc32(twist.encode())])
        speech = talk(subject.unseen, seconds, rng)
        match twist:
            case Twist.NOISE | Twist.MUSIC | Twist.TALKER:
                if case is Case.DUB:
                    speech = dubbed(subject.unseen, seconds, rng)
                speech = over(
                    speech, self._background(twist, take, rng), rng, below_db=BACKGROUND_BELOW_DB
                )
            case Twist.LOOK_ALIKE:
                face = _like(wearer.face, self._stranger(rng))
            case Twist.CLONE:
                speech = vocoded(speech, rng)
                face = self._stranger(rng)
            case Twist.INSERTED:
                speech = interrupted(speech, self._word(rng), WORD_S[0], guest_db=0)
            case Twist.REPLACED:
                word, start = self._word(rng).samples, WORD_S[0] * TRACK_HZ * HOP
                gain = active_rms(speech.samples) / active_rms(word)
                speech.samples[start : start + len(word)] = word * gain
            case Twist.GUEST:
                guest = talk(self.guest, GUEST_S[1] - GUEST_S[0], rng)
                speech = interrupted(speech, guest, GUEST_S[0])
            case Twist.SPLICED:
                own = wearer.wear(speech, rng)
                spliced = slice(*(time_s * RATE_HZ for time_s in SPLICE_S))
                own[spliced] = wearer.wear(speech, rng, face=self._stranger(rng))[spliced]
                return own
            case Twist.OTHER_HEADSET:
                wearer = replace(wearer, response_db=draw_response(rng))
                return wearer.stage(case, subject.unseen, seconds, rng, others=subject.others)
            case Twist.FORGED:
                return self._forger.forge(speech.samples, rng, wearer.conditions)
            case _:
                return subject.capture(case, seconds, take)
        return wearer.wear(speech.part(0, seconds), rng, face=face)

    def _background(self, twist: Twist, take: int, rng: np.random.Generator) -> Sound:
        if twist is Twist.TALKER:
            return talk(self.guest, 10, rng).samples
        sounds = self.noises if twist is Twist.NOISE else self.music
        return sounds[(self.subject.person + take) % len(sounds)]

    def _stranger(self, rng: np.random.Generator) -> Face:
        return Face.draw(rng, difference_mm=self.subject.wearer.conditions.face_difference_mm)

    def _word(self, rng: np.random.Generator) -> Speech:
        """The fullest second of something else that the wearer said."""
        source, length_s = talk(self.subject.unseen, 3, rng), WORD_S[1] - WORD_S[0]
        loudness = np.convolve(step_power(source.samples) ** 0.25, np.ones(TRACK_HZ), "valid")
        start_s = int(loudness.argmax()) / TRACK_HZ
        return source.part(start_s, start_s + length_s)

    @cached_property
    def _forger(self) -> Forger:
        subject, rng = self.subject, np.random.default_rng([self.subject.person, 0xF06E])
        master = subject.wearer.wear(talk(subject.taught, MASTER_S, rng), rng)
        return Forger.learn(master, subject.wearer.probe, rng)


def _like(face: Face, other: Face) -> Face:
    """A twin's shape is near; their habits of movement are their own."""
    return Face(
        face.reflectors_mm + LIKENESS * (other.reflectors_mm - face.reflectors_mm),
        face.focus_mm * (other.focus_mm / face.focus_mm) ** LIKENESS,
        other.manner,
    )
