"""The registrations that a checker has chosen to trust."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from f2seal.keys.home import find_home
from f2seal.keys.registration import Registration
from f2seal.keys.store import own_registration


class TrustSource(StrEnum):
    OWN = "own"
    GIVEN = "given"  # on the command line, or to `check`


@dataclass(frozen=True)
class Trusted:
    registration: Registration
    source: TrustSource


class Trust:
    """One's own registrations and those given. Reuse it across files: each is loaded once."""

    def __init__(
        self,
        registrations: Iterable[Registration | str | os.PathLike[str]] = (),
        *,
        home: str | os.PathLike[str] | None = None,
    ) -> None:
        given = [r if isinstance(r, Registration) else Registration.load(r) for r in registrations]
        self._known = {r.id: Trusted(r, TrustSource.GIVEN) for r in given}
        self._home = home

    def lookup(self, registration_id: bytes) -> Trusted | None:
        if registration_id not in self._known and (
            own := own_registration(registration_id, find_home(self._home))
        ):
            self._known[registration_id] = Trusted(own, TrustSource.OWN)
        return self._known.get(registration_id)
