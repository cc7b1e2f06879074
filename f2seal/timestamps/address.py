"""A timestamp authority's address, and the one that the user saved."""

from urllib.parse import urlsplit

from f2seal.errors import F2SealError
from f2seal.keys.home import find_home
from f2seal.recording import StrPath

FILE_NAME = "tsa"


def require_tsa(url: str) -> str:
    """Refuse a mistyped address before any work depends on it."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isascii() or not url.isprintable() or " " in url:
        raise F2SealError(f"{url!r} is not a timestamp authority's http:// or https:// address.")
    if parts.username is not None:
        raise F2SealError("a timestamp authority's address cannot hold a user name or password.")
    return url


def saved_tsa(*, home: StrPath | None = None) -> str | None:
    path = find_home(home) / FILE_NAME
    return path.read_text("utf-8-sig", "replace").strip() if path.exists() else None


def save_tsa(url: str | None, *, home: StrPath | None = None) -> None:
    """Make `url` the commands' default authority. None forgets it."""
    from f2seal_formats import atomic_write

    path = find_home(home) / FILE_NAME
    if url is None:
        path.unlink(missing_ok=True)
        return
    line = f"{require_tsa(url)}\n".encode()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with atomic_write(path, overwrite=True) as file:
        file.write(line)
