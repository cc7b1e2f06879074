"""From scores to spans: evidence accumulates over stretches, and each is judged as a whole."""

import math
from array import array
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from operator import itemgetter

from f2seal.speaker.findings import (
    STEPS_PER_BLOCK,
    Span,
    SpanFinding,
    SpeakerFinding,
    SpeakerStatus,
)
from f2seal.speaker.model import Cue, SpeakerModel
from f2seal.speaker.scores import MASKED, STEP_S, read_steps, spoken_share

MIN_SPEECH_SHARE = 0.2  # of a step, below which it is silence
FAINT_DB = 35  # sound this far below the recording's speech is not speech
DIN_DB = 12  # sound this near to it may hide speech
MIN_CLARITY = 0.3  # below which a step is not judged at all
MIN_CLARITY_TO_ACCUSE = 0.65
MIN_SPEECH_S = 1.0  # less decides nothing
# These lie between the multiples of 0.0125 s that speech adds up to, out of reach of rounding.
MIN_DIP_S, MIN_SHALLOW_DIP_S = 0.495, 2.995
WORD_S = 0.945  # to which a shorter dip is widened; under MIN_SPEECH_S, so that there is room
PAUSE_STEPS = 3  # a longer gap is a span of silence, and a likely place for a change of speaker
SWITCH_IN_PAUSE = 0.5
MAX_INCONCLUSIVE_S = 3.0
MAX_INCONCLUSIVE_SHARE = 0.1

_FINDINGS = (None, *SpanFinding)  # None: withheld
_WITHHELD, _LIVE, _NOT_LIVE, _INCONCLUSIVE, _SILENCE = range(5)


class _Timeline:
    """Every step of a recording, in compact columns: a day's fit in a few megabytes."""

    def __init__(self, scores: Iterable[bytes | None], cues: Sequence[Cue]) -> None:
        self.weights = [cue.weight for cue in cues]
        self.label = bytearray()
        self.speech_s, self.clarity = array("f"), array("f")
        self.cues = [array("f") for _ in cues]
        levels_db = array("b")
        for score in scores:
            for step in read_steps(score or b"", len(cues)):
                silent = score is None or step.speech < MIN_SPEECH_SHARE
                unjudged = _SILENCE if silent else _INCONCLUSIVE
                self.label.append(_WITHHELD if score is None else unjudged)
                self.speech_s.append(0 if silent else spoken_share(step.speech) * STEP_S)
                self.clarity.append(step.clarity)
                levels_db.append(step.level_db)
                for cue, column, value in zip(cues, self.cues, step.cues, strict=True):
                    column.append(value - cue.boundary)
        self._hold_to_the_speech_level(levels_db)

    def _hold_to_the_speech_level(self, levels_db: Sequence[int]) -> None:
        """A step sees only its surroundings, in which a breath stands out and a din does not."""
        spoken = sorted(levels_db[i] for i in self.judged(range(len(levels_db))))
        if not spoken:
            return
        usual_db = spoken[len(spoken) * 3 // 4]
        for step, level_db in enumerate(levels_db):
            if self.label[step] == _INCONCLUSIVE and level_db < usual_db - FAINT_DB:
                self.label[step], self.speech_s[step] = _SILENCE, 0
            elif self.label[step] == _SILENCE and level_db > usual_db - DIN_DB:
                self.label[step], self.speech_s[step] = _INCONCLUSIVE, STEP_S
                self.clarity[step] = min(self.clarity[step], MASKED)

    def judged(self, steps: Iterable[int]) -> "array[int]":
        return array("i", (i for i in steps if self.speech_s[i] and self.clarity[i] >= MIN_CLARITY))

    def seconds(self, steps: Iterable[int]) -> float:
        return sum(self.speech_s[i] for i in steps)

    def mean(self, column: Sequence[float], steps: Sequence[int]) -> float:
        return sum(column[i] * self.speech_s[i] for i in steps) / self.seconds(steps)

    def score(self, steps: Iterable[int]) -> float | None:
        """The weakest cue's mean."""
        judged = self.judged(steps)
        if not judged:
            return None
        weighted = zip(self.weights, self.cues, strict=True)
        return round(min(weight * self.mean(column, judged) for weight, column in weighted), 2)


def judge(
    scores: Iterable[bytes | None],
    *,
    model: SpeakerModel,
    duration_s: float,
    recomputed: Container[int] | None = None,
) -> SpeakerFinding:
    """The finding that one score per block gives. None stands for a withheld block."""
    return judge_by(model.cues, scores, duration_s=duration_s, recomputed=recomputed)


def judge_by(
    cues: Sequence[Cue],
    scores: Iterable[bytes | None],
    *,
    duration_s: float,
    recomputed: Container[int] | None = None,
) -> SpeakerFinding:
    timeline = _Timeline(scores, cues)
    everything = range(len(timeline.label))
    passing = timeline.judged(everything)
    for cue, column in zip(cues, timeline.cues, strict=True):
        passed = array("i")
        for start, end in _stretches(timeline, passing, column, cue.switch_cost):
            stretch = passing[start:end]
            label = _weigh(timeline, stretch, column, cue)
            for step in stretch:
                timeline.label[step] = label
            if label != _INCONCLUSIVE:
                doubtful = _dips if label == _LIVE else _fringes
                for step in doubtful(timeline, stretch, column, cue):
                    timeline.label[step] = _INCONCLUSIVE
            passed.extend(step for step in stretch if timeline.label[step] == _LIVE)
        passing = passed
    spans = tuple(_spans(timeline, duration_s, recomputed))
    return SpeakerFinding(_status(timeline), timeline.score(everything), spans)


def _stretches(
    timeline: _Timeline,
    steps: Sequence[int],
    column: Sequence[float],
    switch_cost: float,
    level: float = 0.0,
    edge_cost: float = 0.0,
) -> Iterator[tuple[int, int]]:
    """The bounds in `steps` of the likeliest runs above and below `level` (Viterbi).

    To begin below costs `edge_cost`, and so does to end there.
    """
    leads, costs = array("f"), array("f")
    lead = edge_cost  # by how much the best path that ends above beats the other
    previous = steps[0] if steps else 0
    for step in steps:
        cost = switch_cost * (SWITCH_IN_PAUSE if step - previous > PAUSE_STEPS else 1)
        lead = max(-cost, min(lead, cost)) + (column[step] - level) * timeline.speech_s[step]
        leads.append(lead)
        costs.append(cost)
        previous = step
    above, cuts = lead + edge_cost > 0, [len(steps)]
    for index in range(len(steps) - 1, -1, -1):
        if index == 0 or (-leads[index - 1] if above else leads[index - 1]) > costs[index]:
            cuts.append(index)
            above = not above
    return pairwise(reversed(cuts))


def _dips(
    timeline: _Timeline, steps: Sequence[int], column: Sequence[float], cue: Cue
) -> Iterator[int]:
    """A word may be slipped into live speech. It takes less to doubt one than to accuse.

    Its ends borrow good scores from the speech around it, and so lie outside its dip. A passage
    that is masked scores only just below zero, and is doubted for its length.
    """
    if not cue.dip_cost:
        return
    end_cost = cue.dip_cost / 2  # a word has two ends, even where it opens or closes the speech
    deep = _stretches(timeline, steps, column, end_cost, cue.dip_level, edge_cost=end_cost)
    shallow = _stretches(timeline, steps, column, cue.dip_cost)
    for bounds, level, least_s in (
        (deep, cue.dip_level, MIN_DIP_S),
        (shallow, 0, MIN_SHALLOW_DIP_S),
    ):
        for start, end in bounds:
            part = steps[start:end]
            if timeline.mean(column, part) < level and timeline.seconds(part) >= least_s:
                yield from _widened(timeline, steps, column, start, end)
    # A word that stands alone, such as a guest's "yes", is doubted however short it is.
    for part in _between_pauses(steps):
        if timeline.seconds(part) < MIN_SPEECH_S and timeline.mean(column, part) < cue.dip_level:
            yield from part


def _between_pauses(steps: Sequence[int]) -> Iterator[Sequence[int]]:
    cuts = (i for i in range(1, len(steps)) if steps[i] - steps[i - 1] > PAUSE_STEPS)
    return (steps[start:end] for start, end in pairwise([0, *cuts, len(steps)]))


def _widened(
    timeline: _Timeline, steps: Sequence[int], column: Sequence[float], start: int, end: int
) -> Sequence[int]:
    while timeline.seconds(steps[start:end]) < WORD_S:
        if end == len(steps) or (start and column[steps[start - 1]] < column[steps[end]]):
            start -= 1
        else:
            end += 1
    return steps[start:end]


def _fringes(
    timeline: _Timeline, steps: Sequence[int], column: Sequence[float], cue: Cue
) -> Iterator[int]:
    """All but the run that fails most, which must not take weak speech down with it (Kadane)."""
    worst = running = 0.0
    first, core = 0, range(len(steps))
    for index, step in enumerate(steps):
        if running >= 0:
            first, running = index, 0.0
        running += (column[step] - cue.not_live) * timeline.speech_s[step]
        if running < worst:
            worst, core = running, range(first, index + 1)
    return chain(steps[: core.start], steps[core.stop :])


def _weigh(timeline: _Timeline, steps: Sequence[int], column: Sequence[float], cue: Cue) -> int:
    seconds, mean = timeline.seconds(steps), timeline.mean(column, steps)
    if seconds < MIN_SPEECH_S:
        return _INCONCLUSIVE
    if mean >= cue.live + cue.live_margin / math.sqrt(seconds):
        return _LIVE
    clear = timeline.mean(timeline.clarity, steps) >= MIN_CLARITY_TO_ACCUSE
    if clear and mean <= cue.not_live - cue.not_live_margin / math.sqrt(seconds):
        return _NOT_LIVE
    return _INCONCLUSIVE


def _runs(labels: Iterable[object]) -> Iterator[range]:
    first = 0
    for _, run in groupby(labels):
        steps = range(first, first + sum(1 for _ in run))
        yield steps
        first = steps.stop


def _with_short_gaps_closed(label: bytearray) -> bytearray:
    closed = label.copy()
    for run in _runs(label):
        if label[run.start] == _SILENCE and len(run) <= PAUSE_STEPS and run.start:
            before = label[run.start - 1]
            if before != _WITHHELD and run.stop < len(label) and label[run.stop] != _WITHHELD:
                closed[run.start : run.stop] = bytes([before]) * len(run)
    return closed


def _spans(
    timeline: _Timeline, duration_s: float, recomputed: Container[int] | None
) -> Iterator[Span]:
    def again(step: int) -> bool:
        return recomputed is None or step // STEPS_PER_BLOCK in recomputed

    label = _with_short_gaps_closed(timeline.label)
    for run in _runs((value, again(step)) for step, value in enumerate(label)):
        start_s, end_s = run.start / STEPS_PER_BLOCK, min(run.stop / STEPS_PER_BLOCK, duration_s)
        if (finding := _FINDINGS[label[run.start]]) and start_s < end_s:
            yield Span(start_s, end_s, finding, timeline.score(run), again(run.start))


def _status(timeline: _Timeline) -> SpeakerStatus:
    spoken = zip(timeline.label, timeline.speech_s, strict=True)
    return status_of((_FINDINGS[label], seconds) for label, seconds in spoken if seconds)


def status_of(speech: Iterable[tuple[SpanFinding | None, float]]) -> SpeakerStatus:
    """From the finding and the seconds of each piece of speech, in order, silences left out."""
    seconds: dict[SpanFinding | None, float] = defaultdict(float)
    longest_doubt_s = 0.0
    # Pauses do not end a run here, or slow speech could never be inconclusive for long.
    for found, run in groupby(speech, itemgetter(0)):
        run_s = sum(piece_s for _, piece_s in run)
        seconds[found] += run_s
        if found is SpanFinding.INCONCLUSIVE:
            longest_doubt_s = max(longest_doubt_s, run_s)
    not_live_s, doubt_s = seconds[SpanFinding.NOT_LIVE], seconds[SpanFinding.INCONCLUSIVE]
    if not seconds[SpanFinding.LIVE]:
        # A guest's few words must not speak for the wearer's many that could not be judged.
        return SpeakerStatus.NOT_LIVE if not_live_s > doubt_s else SpeakerStatus.INCONCLUSIVE
    doubtful = doubt_s > MAX_INCONCLUSIVE_SHARE * sum(seconds.values())
    if not_live_s or doubtful or longest_doubt_s > MAX_INCONCLUSIVE_S:
        return SpeakerStatus.PARTLY_LIVE
    return SpeakerStatus.LIVE
