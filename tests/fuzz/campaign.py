"""Run the fuzzers one after another, each for its share of the CPU time. Needs atheris.

python tests/fuzz/campaign.py FOLDER [HARNESS...] [--minutes 60] [--summary FILE]

FOLDER keeps each harness's corpus, log and findings, and the tally, so a campaign can be resumed.
To replay a finding: python tests/fuzz/fuzz_HARNESS.py FOLDER/HARNESS/findings/FILE
"""

import argparse
import json
import math
import re
import resource
import subprocess
import sys
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

SHARES = {
    "containers": 40,
    "seal": 8,
    "registration": 4,
    "timestamps": 4,
    "evidence": 2,
    "journal": 2,
}
SLICE_S = 300  # of wall time, which is all that libFuzzer counts
MAX_FINDINGS = 40  # a harness that fails this often gets no further until it is mended


@dataclass
class Tally:
    cpu_s: float = 0
    executions: int = 0
    edges: int = 0
    features: int = 0
    peak_mib: int = 0
    findings: list[str] = field(default_factory=list)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def last(pattern: str, log: str) -> str:
    return next(reversed(re.findall(pattern, log, re.MULTILINE)), "")


def run_slice(name: str, folder: Path, seconds: int, tally: Tally) -> None:
    (folder / "findings").mkdir(parents=True, exist_ok=True)
    command = [sys.executable, Path(__file__).with_name(f"fuzz_{name}.py"), folder / "corpus"]
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={folder}/findings/"]
    before_s = children_cpu_s()
    done = subprocess.run([*command, *options, "-print_final_stats=1"], capture_output=True)
    tally.cpu_s += children_cpu_s() - before_s
    log = (done.stdout + done.stderr).decode(errors="replace")
    with (folder / "log.txt").open("a") as file:
        file.write(log)
    tally.executions += int(last(r"executed_units: (\d+)", log) or last(r"^#(\d+)", log) or 0)
    tally.edges = max(tally.edges, int(last(r" cov: (\d+)", log) or 0))
    tally.features = max(tally.features, int(last(r" ft: (\d+)", log) or 0))
    tally.peak_mib = max(tally.peak_mib, int(last(r"peak_rss_mb: +(\d+)", log) or 0))
    if done.returncode:
        cause = last(r"Python exception: ===\n(.{0,100})", log) or last(r"ERROR: (.*)", log)
        place = last(r'File ".*/(\w+\.py", line \d+)', log).replace('"', "")
        tally.findings.append(f"{cause or f'exit {done.returncode}'} ({place})")


def summary(tallies: dict[str, Tally], folder: Path) -> str:
    lines = ["harness         CPU s  executions  edges  features  peak MiB  findings"]
    for name, t in tallies.items():
        lines.append(
            f"{name:13}{t.cpu_s:8.0f}{t.executions:12}{t.edges:7}{t.features:10}{t.peak_mib:10}"
            f"{len(t.findings):10}"
        )
    lines.append(f"{'total':13}{sum(t.cpu_s for t in tallies.values()):8.0f}")
    for name, tally in tallies.items():
        for cause, count in Counter(tally.findings).items():
            lines.append(f"{count} x {cause}, in {folder / name / 'findings'}")
    return "\n".join(lines) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("harnesses", nargs="*", default=list(SHARES))
    parser.add_argument("--minutes", type=float, default=60, help="of CPU, for all the harnesses")
    parser.add_argument("--summary", type=Path)
    given = parser.parse_args()
    state = given.folder / "tally.json"
    saved = json.loads(state.read_text()) if state.exists() else {}
    tallies = {name: Tally(**saved.get(name, {})) for name in SHARES}
    for name in given.harnesses:
        tally, budget_s = tallies[name], given.minutes * 60 * SHARES[name] / sum(SHARES.values())
        while tally.cpu_s < budget_s and len(tally.findings) < MAX_FINDINGS:
            seconds = min(SLICE_S, math.ceil(budget_s - tally.cpu_s) + 10)
            run_slice(name, given.folder / name, seconds, tally)
            state.write_text(json.dumps({key: asdict(value) for key, value in tallies.items()}))
            (given.summary or given.folder / "summary.txt").write_text(
                summary(tallies, given.folder)
            )
    print(summary(tallies, given.folder), end="")
    return any(tally.findings for tally in tallies.values())


if __name__ == "__main__":
    sys.exit(main())
