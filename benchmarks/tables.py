"""Run the benchmarks, one at a time, and rewrite their tables in the docs."""

import argparse
import subprocess
import sys
import time
from collections.abc import Sequence

from catalogue import BENCHMARKS, ROOT, Benchmark
from doc_blocks import blocks, disagreements, rewrite


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these [all]")
    parser.add_argument("--list", action="store_true", help="show times and needs; run nothing")
    given = parser.parse_args(arguments)
    by_name = {benchmark.name: benchmark for benchmark in BENCHMARKS}
    if unknown := [name for name in given.names if name not in by_name]:
        parser.error(f"no benchmark is named {', '.join(unknown)}. Use {', '.join(by_name)}.")
    chosen = [by_name[name] for name in dict.fromkeys(given.names or by_name)]

    print(*map(describe, chosen), sep="\n")
    print(f"About {sum(each.minutes for each in chosen)} min in all, on an idle machine.")
    if given.list:
        return 0
    if problems := obstacles(chosen):
        print(*problems, "Nothing was run. See docs/benchmarks.md.", sep="\n", file=sys.stderr)
        return 2
    if failed := [benchmark.name for benchmark in chosen if not rebuild(benchmark)]:
        print(f"Failed, with their tables left as they were: {' '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def describe(benchmark: Benchmark) -> str:
    needs = ", ".join(filter(None, [*benchmark.needs(), benchmark.room]))
    return f"{benchmark.name:15}{benchmark.minutes:3} min  {needs}".rstrip()


def obstacles(chosen: Sequence[Benchmark]) -> list[str]:
    missing = [
        f"{benchmark.name}: {need} is missing"
        for benchmark in chosen
        for need, present in benchmark.needs().items()
        if not present
    ]
    return missing + disagreements(
        ROOT,
        known=(name for benchmark in BENCHMARKS for name in benchmark.tables),
        wanted=(name for benchmark in chosen for name in benchmark.tables),
    )


def rebuild(benchmark: Benchmark) -> bool:
    print(f"\n{benchmark.name}: running, for about {benchmark.minutes} min", flush=True)
    began = time.monotonic()
    done = subprocess.run(
        [sys.executable, "-X", "utf8", benchmark.script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    print(done.stdout, end="", flush=True)
    if done.returncode:
        print(f"{benchmark.name}: exited {done.returncode}", file=sys.stderr)
        return False
    tables = blocks(done.stdout)
    if set(tables) != set(benchmark.tables):
        made, declared = sorted(tables), sorted(benchmark.tables)
        print(f"{benchmark.name}: made {made}, but catalogue.py has {declared}", file=sys.stderr)
        return False
    changed = ", ".join(str(page.relative_to(ROOT)) for page in rewrite(ROOT, tables))
    minutes = (time.monotonic() - began) / 60
    print(f"{benchmark.name}: took {minutes:.1f} min, and changed {changed or 'nothing'}")
    return True


if __name__ == "__main__":
    sys.exit(main())
