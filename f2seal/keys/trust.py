"""All that a checker has chosen to trust or to doubt."""

from __future__ import annotations

import os
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from f2seal.errors import F2SealError
from f2seal.keys.home import find_home
from f2seal.keys.lookalike import look_alike
from f2seal.keys.registration import Registration
from f2seal.keys.store import own_registration, own_registrations
from f2seal.keys.truststore import RevokedKey, Signer, TrustStore
from f2seal_formats import frozen

if TYPE_CHECKING:
    from f2seal.keys.certificates import Root


class TrustSource(StrEnum):
    OWN = "own"
    STORE = "store"
    GIVEN = "given"  # on the command line, or to `check`


@frozen
class Trusted:
    registration: Registration
    source: TrustSource


class Trust:
    """One's own registrations, the trust store, and the registrations and timestamp roots given.

    Reuse it across files: each is loaded once. A revocation holds for given registrations too.
    """

    def __init__(
        self,
        registrations: Iterable[Registration | str | os.PathLike[str]] = (),
        *,
        roots: Iterable[str | os.PathLike[str]] = (),
        home: str | os.PathLike[str] | None = None,
    ) -> None:
        given = [r if isinstance(r, Registration) else Registration.load(r) for r in registrations]
        self._known = {r.id: Trusted(r, TrustSource.GIVEN) for r in given}
        self._given_signers = [Signer.of(registration) for registration in given]
        self._given_roots = [root for path in roots for root in _read_roots(path)]
        self._home = find_home(home)
        self._store = TrustStore(self._home)
        self._namesakes: dict[tuple[str, bytes], tuple[str, ...]] = {}

    def lookup(self, registration_id: bytes) -> Trusted | None:
        if registration_id not in self._known:
            if own := own_registration(registration_id, self._home):
                self._known[registration_id] = Trusted(own, TrustSource.OWN)
            elif stored := self._store.registration(registration_id):
                self._known[registration_id] = Trusted(stored, TrustSource.STORE)
        return self._known.get(registration_id)

    def revocation(self, public_key: bytes) -> RevokedKey | None:
        return self._store.revocation(public_key)

    @cached_property
    def roots(self) -> list[Root]:
        return self._given_roots + self._store.roots()

    def own_signers(self) -> list[Signer]:
        return [Signer.of(registration) for registration in own_registrations(self._home)]

    def namesakes(self, name: str, public_key: bytes) -> tuple[str, ...]:
        """The fingerprints of trusted registrations with another key and a name like this."""
        if (name, public_key) not in self._namesakes:
            others = [*self._given_signers, *self._store.signers()]
            if self._is_named_like_me(name, public_key):
                others += self.own_signers()
            alike = (o for o in others if o.public_key != public_key and look_alike(o.name, name))
            self._namesakes[name, public_key] = tuple(sorted({o.fingerprint for o in alike}))
        return self._namesakes[name, public_key]

    def _is_named_like_me(self, name: str, public_key: bytes) -> bool:
        # Asked first because one's own registrations hold speaker models, which are slow to read.
        known = self._known.values()
        if any(
            t.source is TrustSource.OWN and t.registration.public_key == public_key for t in known
        ):
            return False
        from f2seal.keys.keyfile import read_key_file

        try:
            me = read_key_file(self._home)
        except (F2SealError, OSError):  # checking needs no key
            return False
        return me.public_key != public_key and look_alike(me.name, name)


def _read_roots(path: str | os.PathLike[str]) -> list[Root]:
    from f2seal.keys.certificates import read_roots

    return read_roots(path)
