"""The end of a run over many files: every file that needs attention, then the counts."""

from collections import Counter
from collections.abc import Iterable

from f2seal import F2SealError, PackedRows, Skipped, SkipReason
from f2seal_cli.screen import echo, inert


class Summary:
    def __init__(self, outcomes: Iterable[str]) -> None:
        """`outcomes` are all that a recording can come to, in the order that they are counted."""
        self.counts = Counter(dict.fromkeys(outcomes, 0))
        self._attention = {outcome: PackedRows() for outcome in self.counts}
        self._links = PackedRows()
        self._not_audio = 0

    def count(self, outcome: str, attention: str | None = None) -> None:
        self.counts[outcome] += 1
        if attention is not None:
            self._attention[outcome].append((attention,))

    def skip(self, skipped: Skipped) -> None:
        if skipped.reason is SkipReason.LINK:
            self._links.append((inert(skipped.path),))
        else:
            self._not_audio += 1

    def show(self, *, err: bool) -> None:
        if self._links:
            echo("\nLinks that were not followed:", err=err)
            for (path,) in self._links:
                echo(f"  {path}", err=err)
        if any(self._attention.values()):
            echo("\nThese need attention:", err=err)
            for outcome, rows in reversed(self._attention.items()):
                for (line,) in rows:
                    echo(f"  {outcome.upper():<8}  {line}", err=err)
        parts = ", ".join(f"{n:,} {outcome}" for outcome, n in self.counts.items() if n)
        text = counted(self.counts.total(), "recording") + (f": {parts}." if parts else ".")
        if self._not_audio:
            text += f" Skipped {counted(self._not_audio, 'file')} with no audio."
        echo(f"\n{text}" if parts or self._links else text, err=err)

    def require_recordings(self, verb: str) -> None:
        if not self.counts.total():
            raise F2SealError(f"found no recordings to {verb}.")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
