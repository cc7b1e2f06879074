"""A report from before its check until it is on disk."""

import os
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

from f2seal.checking.check import check
from f2seal.checking.findings import Finding
from f2seal.errors import F2SealError
from f2seal.keys.trust import Trust
from f2seal.recording import StrPath, reason
from f2seal.report.content import compose
from f2seal.report.document import Document
from f2seal.report.request import Request
from f2seal.verdict import Verdict
from f2seal_formats import FormatError, atomic_write

_RENDERERS = {".pdf": "f2seal.report.pdf", ".html": "f2seal.report.page"}


class PendingReport:
    """Make it before the check, with the check's options.

    It then refuses what is bound to fail, and can tell if the file changes before it is hashed.
    """

    def __init__(
        self,
        path: StrPath,
        out: StrPath,
        *,
        registrations: Iterable[StrPath] = (),
        roots: Iterable[StrPath] = (),
        seal: StrPath | None = None,
        speaker: bool = True,
    ) -> None:
        self.out = Path(out)
        if self.out.suffix.lower() not in _RENDERERS:
            raise F2SealError(f"{out}: a report's name ends in .pdf or .html.")
        if os.path.lexists(out):
            raise F2SealError(f"{out} already exists. Nothing was changed.")
        if not self.out.parent.is_dir():
            raise F2SealError(f"{self.out.parent}: there is no such folder.")
        if Path(path).exists() and not Path(path).is_file():
            raise F2SealError(f"{path} is not a file. A report is on one recording.")
        renderer = import_module(_RENDERERS[self.out.suffix.lower()])
        self._render: Callable[[Document, Path], bytes] = renderer.render
        given = None if seal is None else Path(seal)
        self.request = Request(
            Path(path), tuple(map(Path, registrations)), tuple(map(Path, roots)), given, speaker
        )
        self._before = self._state()

    def write(self, finding: Finding) -> None:
        """Write the whole report, or raise `F2SealError` and write nothing."""
        try:
            if finding.verdict is Verdict.ERROR or finding.path != self.request.path:
                raise F2SealError("the file was not checked.")
            rendered = self._render(compose(finding, self.request), finding.path)
            if self._state() != self._before:
                raise F2SealError("the file or its seal changed while it was examined.")
            with atomic_write(self.out) as file:
                file.write(rendered)
        except (F2SealError, FormatError, OSError) as error:
            raise F2SealError(f"no report was written to {self.out}: {reason(error)}") from error

    def _state(self) -> list[tuple[int, ...]]:
        paths = (self.request.path, *self.request.seal_files)
        found = [path.stat() for path in paths if path.exists()]
        return [(s.st_dev, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in found]


def write_report(
    path: StrPath,
    out: StrPath,
    *,
    registrations: Iterable[StrPath] = (),
    roots: Iterable[StrPath] = (),
    seal: StrPath | None = None,
    speaker: bool = True,
    home: StrPath | None = None,
) -> Finding:
    """Check a file, and write the report to a new `.pdf` or `.html` file."""
    report = PendingReport(
        path, out, registrations=registrations, roots=roots, seal=seal, speaker=speaker
    )
    trust = Trust(report.request.registrations, roots=report.request.roots, home=home)
    finding = check(path, registrations=trust, seal=seal, speaker=speaker)
    report.write(finding)
    return finding
