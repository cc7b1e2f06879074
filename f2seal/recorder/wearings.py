"""The captures of a guided enrolment. They are kept, so that it can be resumed and added to."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path
from threading import Event

from f2seal.echo.band import Samples
from f2seal.keys.home import find_home
from f2seal.probe_file import write_sound
from f2seal.recorder.listener import Listener, Watch, unwatched
from f2seal.recorder.settings import Headset
from f2seal.recorder.stream import Stream
from f2seal.recording import StrPath

_ENROLLED = ".enrolled"


def capture_wearing(
    headset: Headset, seconds: float, *, stop: Event | None = None, watch: Watch = unwatched
) -> list[Samples]:
    """One-second blocks, float32 (frames, 1), with the plain probe, as from any other recorder."""
    with Stream(headset, headset.probe, None, stop) as stream:
        return list(Listener(stream).blocks(seconds, watch))


class Wearings:
    """One wearer's, with one probe: captures with another cannot be learnt from together."""

    def __init__(self, wearer: str, headset: Headset, *, home: StrPath | None = None) -> None:
        # A name may hold anything, so it is never used as a file name.
        name = hashlib.sha256(wearer.encode(errors="surrogatepass")).hexdigest()[:16]
        self.folder = find_home(home) / "wearings" / f"{name}-{headset.start_hz}"
        self._rate_hz = headset.probe.rate_hz

    @property
    def kept(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9][0-9][0-9].flac"))

    @property
    def unused(self) -> list[Path]:
        """Those that no registration has been made from yet."""
        return [path for path in self.kept if not path.with_suffix(_ENROLLED).exists()]

    def keep(self, blocks: Sequence[Samples]) -> Path:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        number = max((int(path.stem) for path in self.kept), default=0) + 1
        path = self.folder / f"{number:03}.flac"
        path.with_suffix(_ENROLLED).unlink(missing_ok=True)
        write_sound(path, blocks, rate_hz=self._rate_hz)
        return path

    def mark_enrolled(self) -> None:
        for path in self.unused:
            path.with_suffix(_ENROLLED).touch()

    def delete(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)
