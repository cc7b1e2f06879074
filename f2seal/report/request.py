"""What was asked of a check, and the command that asks it again."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from f2seal.recording import is_seal_file, sidecar_of
from f2seal.wording.text import inert


@dataclass(frozen=True)
class Request:
    path: Path
    registrations: tuple[Path, ...]
    roots: tuple[Path, ...]
    seal: Path | None
    speaker: bool

    @property
    def seal_files(self) -> tuple[Path, ...]:
        """Where seals are kept apart from the recording."""
        given = (self.seal,) if self.seal else ()
        if self.seal and is_seal_file(self.seal):
            return given
        sidecar = sidecar_of(self.seal or self.path)
        return (*given, sidecar) if os.path.isfile(sidecar) else given  # noqa: PTH113

    @property
    def command(self) -> str:
        words = ["f2seal check", _argument(self.path)]
        words += [f"--registration {_argument(path)}" for path in self.registrations]
        words += [f"--tsa-root {_argument(path)}" for path in self.roots]
        words += [f"--seal {_argument(self.seal)}"] if self.seal else []
        return " ".join(words if self.speaker else [*words, "--no-speaker"])


def _argument(path: Path) -> str:
    name = f"./{path}" if str(path).startswith("-") else str(path)
    if inert(name) == name:
        return shlex.quote(name)
    # What cannot be printed is given to the shell byte by byte.
    plain = {byte for byte in range(0x20, 0x7F) if byte not in b"'\\"}
    return "$'" + "".join(chr(b) if b in plain else f"\\x{b:02x}" for b in os.fsencode(name)) + "'"
