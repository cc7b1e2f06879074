"""One's own registrations: all are kept, and one per wearer is current."""

import hashlib
import os
from pathlib import Path

from f2seal.errors import F2SealError
from f2seal.keys.home import find_home
from f2seal.keys.registration import Registration


def store_registration(registration: Registration, home: Path) -> None:
    """Keep `registration`, and make it the current one for its wearer."""
    from f2seal_formats import atomic_write

    path = _registration_path(registration.id, home)
    pointer = _pointer_path(registration.wearer or registration.name, home)
    for folder in (path.parent, pointer.parent):
        folder.mkdir(exist_ok=True)
    with atomic_write(path, overwrite=True) as file:
        file.write(registration.encoded)
    with atomic_write(pointer, overwrite=True) as file:
        file.write(registration.id)


def own_registration(registration_id: bytes, home: Path) -> Registration | None:
    path = _registration_path(registration_id, home)
    if not path.exists():
        return None
    registration = Registration.load(path)
    if registration.id != registration_id:
        raise F2SealError(f"{path} is not the registration that its name says. Remove it.")
    return registration


def own_registrations(home: Path) -> list[Registration]:
    """Oldest first."""
    registrations = map(Registration.load, (home / "registrations").glob("[0-9a-f]*.f2reg"))
    return sorted(registrations, key=lambda registration: registration.created)


def current_registration(
    *, wearer: str | None = None, home: str | os.PathLike[str] | None = None
) -> Registration:
    """The registration that new seals name: the signer's own, or that of a guest `wearer`."""
    from f2seal.keys.keyfile import read_key_file

    folder = find_home(home)
    signer = read_key_file(folder).name
    name = signer if wearer is None else wearer
    pointer = _pointer_path(name, folder)
    registration = own_registration(pointer.read_bytes(), folder) if pointer.exists() else None
    if registration is None:
        raise F2SealError(f"{folder} holds no registration for {name}. Run `f2seal enroll`.")
    return registration


def _registration_path(registration_id: bytes, home: Path) -> Path:
    return home / "registrations" / f"{registration_id.hex()}.f2reg"


def _pointer_path(wearer: str, home: Path) -> Path:
    # A name may hold anything, so it is never used as a file name.
    return home / "current" / hashlib.sha256(wearer.encode(errors="surrogatepass")).hexdigest()
