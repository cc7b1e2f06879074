"""Which seconds of a recording are released."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from f2seal.errors import F2SealError
from f2seal_formats import Audio


@dataclass(frozen=True)
class Selection:
    """Blocks of the file that is exported."""

    kept: range
    muted: frozenset[int]

    def releases(self, index: int) -> bool:
        return index in self.kept and index not in self.muted

    def samples(self, audio: Audio) -> Iterator[bytes]:
        rate_hz = audio.format.rate_hz
        for index in self.kept:
            data = audio.read_frames(index * rate_hz, rate_hz)
            yield data if self.releases(index) else bytes(len(data))


def select(
    duration_s: float,
    start_s: float | None,
    end_s: float | None,
    mute: Iterable[tuple[float, float]],
    already_muted: Iterable[int],
) -> Selection:
    """Every rounding goes towards withholding."""
    blocks = math.ceil(duration_s)
    start_s, end_s = start_s or 0, duration_s if end_s is None else end_s
    _require_stretch(start_s, end_s, duration_s)
    kept = range(math.ceil(start_s), blocks if end_s >= duration_s else math.floor(end_s))
    muted = set(already_muted)
    for mute_start_s, mute_end_s in mute:
        _require_stretch(mute_start_s, mute_end_s, duration_s)
        muted.update(range(math.floor(mute_start_s), math.ceil(min(mute_end_s, duration_s))))
    selection = Selection(kept, frozenset(muted.intersection(kept)))
    if len(selection.muted) == len(kept):
        raise F2SealError("that leaves no whole second of audio. Nothing was written.")
    return selection


def _require_stretch(start_s: float, end_s: float, duration_s: float) -> None:
    # A mistyped time must not go unnoticed: the words that it was meant to hide would be released.
    if not 0 <= start_s < duration_s:
        raise F2SealError(f"{start_s:g} s is outside the recording, which lasts {duration_s:g} s.")
    if not start_s < end_s:
        raise F2SealError(f"the stretch from {start_s:g} s to {end_s:g} s does not run forwards.")
