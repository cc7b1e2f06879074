"""Whether a file holds a C2PA manifest. It needs no C2PA library, which is an extra."""

from pathlib import Path

from f2seal.recording import StrPath

# How a manifest store opens in any container: a JUMBF description box, and C2PA's UUID.
_STORE = b"jumd" + bytes.fromhex("6332706100110010800000aa00389b71")
_READ_BYTES = 1 << 20


def holds_credentials(path: StrPath) -> bool:
    with Path(path).open("rb") as file:
        tail = b""
        while data := file.read(_READ_BYTES):
            if _STORE in data or _STORE in tail + data[: len(_STORE)]:
                return True
            tail = data[-len(_STORE) :]
    return False
