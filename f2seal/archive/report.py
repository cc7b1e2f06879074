"""What an audit found, read from the log as it is wanted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from f2seal.archive.differences import Difference
from f2seal.archive.log import Log, LoggedCheck, Run
from f2seal.archive.observation import MISSING
from f2seal.archive.packed import PackedRows
from f2seal.verdict import Verdict


@dataclass(frozen=True)
class Tally:
    """What the run passed over."""

    not_audio: int = 0
    links: PackedRows = field(default_factory=PackedRows)
    postponed: int = 0
    """Files that were due when the time ran out."""
    unknown: int = 0
    """Those of them that are new or rewritten, so that no verdict in the log is theirs."""


@dataclass(frozen=True)
class AuditReport:
    """Valid inside the `with` block that gave it."""

    log: Log = field(repr=False)
    first_run: int
    """It covers this run and all later ones: one whose report was never shown is shown now."""
    resumed: bool = False
    tally: Tally = field(default_factory=Tally)

    @property
    def runs(self) -> list[Run]:
        return [run for run in self.log.runs() if run.id >= self.first_run]

    @property
    def log_id(self) -> bytes:
        return bytes(self.log.database.execute("SELECT id FROM log").fetchone()[0])

    def checks(self) -> Iterator[LoggedCheck]:
        """Every check made, and every absence noted, by path and then by time."""
        return self.log.checks("WHERE run >= ? ORDER BY path, id", self.first_run)

    def checked(self) -> int:
        query = "SELECT count(*) FROM checks WHERE run >= ? AND verdict != ?"
        return int(self.log.database.execute(query, (self.first_run, MISSING)).fetchone()[0])

    def differing(self, difference: Difference) -> Iterator[LoggedCheck]:
        condition = "WHERE run >= ? AND instr(differences, ?) ORDER BY path, id"
        return self.log.checks(condition, self.first_run, difference.value)

    def differences(self) -> Counter[Difference]:
        query = "SELECT differences, count(*) FROM checks WHERE run >= ? GROUP BY differences"
        counts: Counter[Difference] = Counter()
        for names, number in self.log.database.execute(query, (self.first_run,)):
            counts.update({Difference(name): number for name in names.split()})
        return counts

    def standing(self) -> Counter[str]:
        """How many recordings have each verdict, or are missing, by their latest checks."""
        query = "SELECT verdict, count(*) FROM files JOIN checks ON id = latest GROUP BY verdict"
        return Counter(dict(self.log.database.execute(query)))

    def unverified(self) -> Iterator[LoggedCheck]:
        """The latest check of each recording that is not verified, whenever it was made."""
        condition = "JOIN files ON id = latest WHERE verdict != ? ORDER BY files.path"
        return self.log.checks(condition, Verdict.VERIFIED.value)
