"""How long work reports its progress."""

from collections.abc import Callable, Iterator

from f2seal_formats import Audio, Block

Progress = Callable[[str, float, float | None], None]
"""Called with what is being done, how much is done, and how much there is if that is known."""


def unreported(stage: str, done: float, total: float | None) -> None:
    """The progress of a caller that shows none."""


def reported_blocks(audio: Audio, stage: str, progress: Progress) -> Iterator[Block]:
    frames = 0
    for block in audio.blocks():
        frames += block.frames
        progress(stage, frames, audio.format.frames)
        yield block
