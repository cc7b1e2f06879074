"""The replay detector's advice, in words that a judge understands."""

from collections.abc import Iterator

from f2seal.replay.findings import HeldOut, ReplayFinding, ReplayStatus, Tally
from f2seal.wording.text import inert
from f2seal.wording.times import format_stretch

SPAN_WORDS = "resembles a replay (advisory)"
MOST_SPANS = 5
_ADVISORY = "This is advice only. It can be wrong, and it does not affect the verdict."
_BRIEF = {
    ReplayStatus.LIKE_REPLAY: "; advisory: resembles a replay",
    ReplayStatus.PARTLY_LIKE_REPLAY: "; advisory: part resembles a replay",
}
_SENTENCES = {
    ReplayStatus.LIKE_GENUINE: (
        "The speech resembles the signer's examples of a voice recorded directly."
    ),
    ReplayStatus.LIKE_REPLAY: (
        "The speech resembles the signer's examples of a voice played through a loudspeaker."
    ),
    ReplayStatus.PARTLY_LIKE_REPLAY: (
        "Some speech resembles the signer's examples of a voice played through a loudspeaker."
    ),
    ReplayStatus.INCONCLUSIVE: (
        "Inconclusive. The speech does not clearly resemble the signer's examples of either a "
        "voice recorded directly or one played through a loudspeaker."
    ),
}


def replay_brief(replay: ReplayFinding) -> str:
    """For the end of the first line, which is all that a list of verified files shows."""
    return _BRIEF.get(replay.status, "")


def replay_answer(replay: ReplayFinding) -> Iterator[str]:
    if replay.held_out is None:
        yield f"Not examined. {inert(replay.reason or '')}"
        return
    if not replay.tally.pieces:
        yield "Inconclusive. No speech was heard."
        return
    yield _SENTENCES[replay.status]
    if replay.status is ReplayStatus.PARTLY_LIKE_REPLAY:
        shown = ", ".join(format_stretch(s.start_s, s.end_s) for s in replay.spans[:MOST_SPANS])
        more = len(replay.spans) - MOST_SPANS
        yield f"That is at {shown}" + (f", and {more} more." if more > 0 else ".")
    yield f"In pieces of up to 2 s: {_tally_words(replay.tally)}."
    yield _ADVISORY
    yield "Errors at calibration, by the signer's own account:"
    yield from held_out_lines(replay.held_out)


def held_out_counts(held_out: HeldOut) -> list[tuple[str, int, int]]:
    """Each way of not being right, how often it happened, and in how many pieces."""
    genuine, replayed = held_out.genuine, held_out.replayed
    return [
        ("direct speech taken for a replay", genuine.like_replay, genuine.pieces),
        ("a replay taken for direct speech", replayed.like_genuine, replayed.pieces),
        (
            "left undecided",
            genuine.undecided + replayed.undecided,
            genuine.pieces + replayed.pieces,
        ),
    ]


def held_out_lines(held_out: HeldOut) -> list[str]:
    return [f"  {name}: {count} of {pieces}" for name, count, pieces in held_out_counts(held_out)]


def _tally_words(tally: Tally) -> str:
    return (
        f"{tally.like_genuine} like direct speech, {tally.like_replay} like a replay, "
        f"{tally.undecided} undecided"
    )
