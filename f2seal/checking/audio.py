"""The audio question: are these the samples that were sealed, and if not, where do they differ?"""

from f2seal.checking.comparison import Comparison, same_format
from f2seal.checking.findings import AudioFinding, AudioStatus
from f2seal.checking.problems import Code, Problem
from f2seal.checking.survey import Survey, runs_of
from f2seal.editmap.findings import Change, ChangeKind, Stretch
from f2seal.hashing import stray_digest
from f2seal.progress import Progress
from f2seal.verdict import Verdict
from f2seal.wire.statement import OPAQUE_KIND
from f2seal.wire.stream import Seal
from f2seal_formats import Audio, AudioFormat

AudioAnswer = tuple[AudioFinding, list[Problem]]


def matching_audio(audio: Audio, seal: Seal, survey: Survey) -> AudioAnswer:
    """The answer for audio in which every block is as the seal says."""
    statement, parent = seal.statement, seal.statement.parent
    if statement.format.sample_kind == OPAQUE_KIND and not parent:
        return AudioFinding(AudioStatus.INTACT), []
    duration_s = statement.seconds_in(seal.held)
    sealed_s = parent.blocks if parent else statement.seconds_in(range(statement.blocks))
    start_s = seal.held.start + (parent.kept.start if parent else 0)
    muted = {index - seal.held.start for blocks in survey.muted for index in blocks}
    if parent:
        muted |= {index - start_s for blocks in parent.withheld for index in blocks}
    present = range(len(seal.held))

    def times(blocks: range) -> tuple[float, float, float, float]:
        end_s = min(blocks.stop, duration_s)
        # An encoder's padding runs past what a lossy copy took from its parent.
        last_s = parent.kept.stop if parent else sealed_s
        return blocks.start, end_s, start_s + blocks.start, min(start_s + end_s, last_s)

    withheld = [times(blocks) for blocks in runs_of(i for i in present if i in muted)]
    if start_s:
        withheld.insert(0, (0, 0, 0, start_s))
    end = min(start_s + len(seal.held), parent.kept.stop) if parent else seal.held.stop
    if end < (parent.blocks if parent else statement.blocks):
        withheld.append((duration_s, duration_s, end, sealed_s))
    changes = tuple(Change(*where, kind=ChangeKind.WITHHELD) for where in withheld)
    proven = tuple(Stretch(*times(run)) for run in runs_of(i for i in present if i not in muted))

    status, problems = AudioStatus.INTACT, []
    if stray_digest(audio) not in (None, statement.stray):
        status = AudioStatus.ALTERED
        message = "Bytes were added or changed after the audio's end. A player can play them."
        problems.append(Problem(Code.AUDIO_APPENDED, message))
    elif parent:
        status = AudioStatus.DERIVED
        problems.append(Problem(Code.AUDIO_DERIVED, "This is a derived copy, not the master."))
        if parent.verdict.rank < Verdict.PARTIAL.rank:
            message = "The recording that this copy was made from was itself unproven."
            problems.append(Problem(Code.AUDIO_PARENT_UNPROVEN, message))
    elif not survey.whole:
        status = AudioStatus.EXCERPT
        problems.append(Problem(Code.AUDIO_EXCERPT, "Part of the sealed recording is withheld."))
    return AudioFinding(status, changes, proven, sealed_s), problems


def altered_audio(
    audio: Audio, seal: Seal, comparison: Comparison, progress: Progress
) -> AudioAnswer:
    sealed = seal.statement.format
    if sealed.sample_kind == OPAQUE_KIND:
        message = "The file's bytes differ from those that were sealed."
        return AudioFinding(AudioStatus.ALTERED), [Problem(Code.AUDIO_ALTERED, message)]
    problems = [Problem(Code.AUDIO_ALTERED, "The audio differs from what was sealed.")]
    if comparison.damage:
        problems.append(damaged_audio(comparison.damage))
    sealed_s = seal.statement.seconds_in(range(seal.statement.blocks))
    changes: tuple[Change, ...] = ()
    proven: tuple[Stretch, ...] = ()
    if _layout(audio.format) == _layout(sealed):
        from f2seal.editmap.changes import map_edits

        changes, proven = map_edits(audio, seal, progress)
    if not same_format(audio.format, sealed):
        problems.append(Problem(Code.AUDIO_FORMAT_CHANGED, _how_it_differs(audio.format, sealed)))
        duration_s = (audio.format.frames or 0) / audio.format.rate_hz or sealed_s
        changes = (Change(0, duration_s, 0, sealed_s, ChangeKind.FORMAT), *changes)
        proven = ()  # the same samples under another format do not sound the same
    elif not changes:
        # Coded audio with the same packets and another length.
        changes, proven = (Change(0, sealed_s, 0, sealed_s, ChangeKind.FORMAT),), ()
    return AudioFinding(AudioStatus.ALTERED, changes, proven, sealed_s), problems


def damaged_audio(error: Exception) -> Problem:
    return Problem(Code.AUDIO_DAMAGED, f"The audio cannot be read to its end: {error}.")


def _layout(format: AudioFormat) -> tuple[int, int, str]:
    return format.rate_hz, format.channels, format.sample_kind


def _how_it_differs(found: AudioFormat, sealed: AudioFormat) -> str:
    settings = [
        ("sample rate", f"{found.rate_hz} Hz", f"{sealed.rate_hz} Hz"),
        ("number of channels", found.channels, sealed.channels),
        ("kind of sample", found.sample_kind, sealed.sample_kind),
        ("channel mask", hex(found.channel_mask), hex(sealed.channel_mask)),
    ]
    for what, now, then in settings:
        if now != then:
            return f"The {what} is {now}, and was {then} when sealed."
    return (
        "Something else that players obey (gain, trimming, bytes after the audio or the like) "
        "is not as it was sealed."
    )
