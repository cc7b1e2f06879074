"""The speaker question: which words did the registered wearer speak live?"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING

from f2seal.checking.comparison import Comparison
from f2seal.checking.problems import Code, Problem
from f2seal.checking.survey import Survey
from f2seal.errors import F2SealError
from f2seal.speaker.findings import (
    FACE_BLIND,
    FACE_BLIND_ENGINES,
    Agreement,
    SpanFinding,
    SpeakerFinding,
    SpeakerStatus,
)
from f2seal.wire.leaf import Leaf, Steps
from f2seal.wire.stream import Seal
from f2seal_formats import replace, to_float

if TYPE_CHECKING:
    from f2seal.speaker.model import SpeakerModel

SpeakerAnswer = tuple[SpeakerFinding, list[Problem]]

NOT_CHECKED = SpeakerFinding(SpeakerStatus.NOT_CHECKED)
NOT_ATTESTED = SpeakerFinding(SpeakerStatus.NOT_ATTESTED)
_SOME_LIVE = (SpeakerStatus.LIVE, SpeakerStatus.PARTLY_LIVE)
_DISAGREEMENTS = {
    Agreement.EVIDENCE_DIFFERS: (
        Code.SPEAKER_EVIDENCE_DIFFERS,
        "The sealed evidence is not what the audio's own echo gives",
    ),
    Agreement.SCORE_DIFFERS: (
        Code.SPEAKER_SCORE_DIFFERS,
        "The sealed speaker scores are not what the registration's model gives",
    ),
}


def examine_speaker(
    comparison: Comparison, seal: Seal, survey: Survey, model: SpeakerModel
) -> SpeakerAnswer:
    """Run the examination again on the blocks as they are compared with their leaves."""
    # Nothing can be recomputed from coded audio, so scores in a lossy master are a bare claim.
    attested = survey.has_evidence and bool(seal.statement.lossless or seal.statement.parent)
    agreements = _reexamine(comparison, seal, model) if attested else []
    if not comparison.matches():
        return NOT_CHECKED, []
    if not attested:
        return _held_to_the_whole(NOT_ATTESTED, seal, survey)
    if len(agreements) != len(seal.held):
        raise F2SealError("the speaker examination did not cover the whole recording")
    problems = [
        Problem(code, f"{message}, first in second {agreements.index(agreement)}.")
        for agreement, (code, message) in _DISAGREEMENTS.items()
        if agreement in agreements
    ]
    if problems:
        return NOT_CHECKED, problems
    whole = survey.whole and not seal.statement.parent
    if whole and Agreement.NOT_RECOMPUTED in agreements:
        problems.append(Problem(Code.SPEAKER_NOT_RECOMPUTED, "Some scores were not recomputed."))

    from f2seal.checking.cuts import held_to_sealed_steps
    from f2seal.speaker.spans import judge

    count = _attested_blocks(seal)
    recomputed = None
    if Agreement.NOT_RECOMPUTED in agreements:
        recomputed = {i for i, agreement in enumerate(agreements) if agreement is Agreement.AGREES}
    try:
        finding = judge(
            (leaf.attestation.score if leaf else None for leaf in _attested_leaves(seal)),
            model=model,
            duration_s=min(seal.statement.seconds_in(seal.held), count),
            recomputed=recomputed,
        )
    except F2SealError as error:
        message = f"The sealed speaker scores cannot be read: {error}"
        return NOT_CHECKED, [Problem(Code.SPEAKER_SCORE_DIFFERS, message)]
    if not whole:
        sealed = [leaf.steps if leaf else Steps() for leaf in _attested_leaves(seal)]
        finding = held_to_sealed_steps(finding, sealed)
    finding, limits = _held_to_the_whole(finding, seal, survey)
    if finding.status in _SOME_LIVE and model.engine in FACE_BLIND_ENGINES:
        problems.append(Problem(Code.SPEAKER_WEAK_ENGINE, FACE_BLIND.format(engine=model.engine)))
    return finding, limits + problems


def _reexamine(comparison: Comparison, seal: Seal, model: SpeakerModel) -> list[Agreement]:
    """One agreement per held block."""
    statement, parent = seal.statement, seal.statement.parent
    if not statement.lossless:
        return [Agreement.NOT_RECOMPUTED] * len(seal.held)

    from f2seal.speaker.examine import reexamine

    # The scores were made with the whole recording around them, so what is absent is marked.
    before, after = _absent_blocks(seal)
    muted = _muted_in_parent(seal)
    present = (
        (to_float(block.data, statement.format), leaf.attestation)
        if leaf and leaf.index not in muted
        else None
        for block, leaf in comparison.pairs
    )
    agreements = reexamine(
        chain(repeat(None, before), present, repeat(None, after)),
        rate_hz=statement.format.rate_hz,
        model=model,
        nonce=statement.nonce,
        master=parent is None,
    )
    return list(agreements)[before : before + len(seal.held)]


def _absent_blocks(seal: Seal) -> tuple[int, int]:
    """How many of the whole recording's lie before the file's first, and after its last."""
    statement, parent = seal.statement, seal.statement.parent
    before = seal.held.start + (parent.kept.start if parent else 0)
    return before, (parent.blocks if parent else statement.blocks) - before - _attested_blocks(seal)


def _muted_in_parent(seal: Seal) -> set[int]:
    parent = seal.statement.parent
    if parent is None:
        return set()
    return {index - parent.kept.start for blocks in parent.withheld for index in blocks}


def _attested_blocks(seal: Seal) -> int:
    # An encoder's padding can give a lossy copy one block more than it took from its parent.
    parent = seal.statement.parent
    return min(len(seal.held), len(parent.kept)) if parent else len(seal.held)


def _attested_leaves(seal: Seal) -> Iterator[Leaf | None]:
    muted, first = _muted_in_parent(seal), seal.held.start
    for leaf in islice(seal.leaves(), first, first + _attested_blocks(seal)):
        yield leaf if leaf and leaf.index not in muted else None


def _held_to_the_whole(finding: SpeakerFinding, seal: Seal, survey: Survey) -> SpeakerAnswer:
    """A part cannot show live speech where the whole recording showed none."""
    if finding.status in _SOME_LIVE and seal.statement.speaker not in _SOME_LIVE:
        spans = tuple(
            replace(span, finding=SpanFinding.INCONCLUSIVE)
            if span.finding is SpanFinding.LIVE
            else span
            for span in finding.spans
        )
        finding = replace(finding, status=SpeakerStatus.INCONCLUSIVE, spans=spans)
    whole = survey.whole and not seal.statement.parent
    problems = []
    if seal.statement.speaker not in _SOME_LIVE or (whole and finding.status not in _SOME_LIVE):
        message = "The signer has a speaker model, and no speech in the recording is shown live."
        problems.append(Problem(Code.SPEAKER_NONE_LIVE, message))
    found = {span.finding for span in finding.spans}
    if finding.status is SpeakerStatus.NOT_ATTESTED:
        problems.append(Problem(Code.SPEAKER_NOT_ATTESTED, "The seal holds no speaker evidence."))
    if SpanFinding.NOT_LIVE in found:
        message = "Some speech is not the wearer speaking. It may be another person, or music."
        problems.append(Problem(Code.SPEAKER_NOT_LIVE, message))
    if finding.status is SpeakerStatus.INCONCLUSIVE or (
        finding.status is not SpeakerStatus.LIVE and SpanFinding.INCONCLUSIVE in found
    ):
        message = "For some speech, the evidence is too weak to say either way."
        problems.append(Problem(Code.SPEAKER_INCONCLUSIVE, message))
    return finding, problems
