"""Which of several wearers spoke? Every model hears the same recording, and the best may win."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import tee

import numpy as np

from f2seal.echo.band import Band, Samples, carries
from f2seal.errors import F2SealError
from f2seal.speaker.features import capture_features
from f2seal.speaker.findings import SpeakerStatus
from f2seal.speaker.front_end import load_front_end
from f2seal.speaker.model import SpeakerModel
from f2seal.speaker.networks import BATCH_BLOCKS, Networks
from f2seal.speaker.scores import STEP_S, read_steps, spoken_share
from f2seal.speaker.spans import MIN_CLARITY, MIN_SPEECH_S, MIN_SPEECH_SHARE, judge

MIN_LEAD = 0.5  # over the next person
RIVALS = 3
USUAL_RIVAL = -1.7  # the likeness of the nearest few among ten
RIVAL_REACH = 4.0  # one who is further below that says no more
RIVAL_SHARE = 0.1


@dataclass(frozen=True)
class Match:
    """One model's view of a recording.

    likeness: above zero, more like this wearer than like a stranger. None without enough speech
        and echo to judge.
    cues: each one's mean, from its boundary.
    """

    likeness: float | None
    cues: tuple[float, ...]
    status: SpeakerStatus


class Lineup:
    def __init__(self, models: Sequence[SpeakerModel], batch_blocks: int = BATCH_BLOCKS) -> None:
        if len({(model.engine, model.front_end, model.probe) for model in models}) != 1:
            raise F2SealError(
                "only registrations with one engine and one probe can be compared: the scores "
                "of others are not on one scale."
            )
        self._models = models
        self._networks = [Networks(model, batch_blocks) for model in models]

    def hear(
        self, blocks: Iterable[Samples], rate_hz: int, nonce: bytes | None = None
    ) -> list[Match]:
        """One match for each model, from one-second blocks of float32 (frames, channels)."""
        first = self._models[0]
        scores: list[list[bytes]] = [[] for _ in self._models]
        if carries(first.probe, rate_hz):
            band, front_end = Band(first.probe, rate_hz), load_front_end(first.front_end)
            readers = tee(capture_features(blocks, band, front_end, nonce), len(scores))
            streams = (n.score(reader) for n, reader in zip(self._networks, readers, strict=True))
            for scored in zip(*streams, strict=True):
                for own, block in zip(scores, scored, strict=True):
                    own.append(block.score)
        return [_match(model, own) for model, own in zip(self._models, scores, strict=True)]


def choose(matches: Sequence[Match], people: Sequence[Hashable]) -> int | None:
    """The index of the one who spoke, if any. Equal `people` are models of one person."""
    heard = [(m.likeness, index) for index, m in enumerate(matches) if m.likeness is not None]
    if not heard:
        return None
    likeness, best = max(heard)
    rivals = sorted((rival for rival, i in heard if people[i] != people[best]), reverse=True)
    if (rivals and likeness - rivals[0] < MIN_LEAD) or likeness < _bar(rivals):
        return None
    return None if matches[best].status is SpeakerStatus.NOT_LIVE else best


def _bar(rivals: Sequence[float]) -> float:
    """Some speech suits every model and some suits none, so the nearest rivals move the bar."""
    beyond_usual = (max(rival - USUAL_RIVAL, -RIVAL_REACH) for rival in rivals[:RIVALS])
    return RIVAL_SHARE * sum(beyond_usual)


def _match(model: SpeakerModel, scores: Sequence[bytes]) -> Match:
    status = judge(scores, model=model, duration_s=len(scores)).status
    seconds, sums = 0.0, np.zeros(len(model.cues))
    for score in scores:
        for step in read_steps(score, len(model.cues)):
            if step.speech >= MIN_SPEECH_SHARE and step.clarity >= MIN_CLARITY:
                speech_s = spoken_share(step.speech) * STEP_S
                seconds += speech_s
                sums += speech_s * np.array(step.cues)
    if seconds < MIN_SPEECH_S:
        return Match(None, (), status)
    means = [
        float(mean - cue.boundary) for mean, cue in zip(sums / seconds, model.cues, strict=True)
    ]
    weighted = [cue.weight * mean for cue, mean in zip(model.cues, means, strict=True)]
    # Where there are several cues, the first asks whether anyone spoke live, and the rest who.
    return Match(round(sum(weighted[1:] or weighted), 2), tuple(means), status)
