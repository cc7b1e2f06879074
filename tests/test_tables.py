"""The command that rebuilds the docs' tables. No real benchmark runs here."""

import ast
import importlib
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGE = """# Costs \\1

<!-- table: one -->
| old |
<!-- end -->

Prose that names `<!-- table: other -->`.

<!-- table: two -->
<!-- end -->
"""


@pytest.fixture(scope="module")
def tables():
    # Only briefly on the path: benchmarks/recorder.py would hide tests/recorder.
    sys.path.insert(0, str(ROOT / "benchmarks"))
    try:
        return importlib.import_module("tables")
    finally:
        sys.path.pop(0)


@pytest.fixture
def page(tables, tmp_path, monkeypatch):
    """In a checkout whose benchmarks `first` and `second` make the tables `one` and `two`."""
    root = tmp_path / "checkout"
    (root / "benchmarks").mkdir(parents=True)
    (root / "docs").mkdir()
    (page := root / "docs/costs.md").write_text(PAGE)
    monkeypatch.setattr("catalogue.ROOT", root)
    monkeypatch.setattr("catalogue.SHARED", tmp_path / "shared")
    monkeypatch.setattr(tables, "ROOT", root)
    both = (tables.Benchmark("first", ("one",), 1), tables.Benchmark("second", ("two",), 1))
    monkeypatch.setattr(tables, "BENCHMARKS", both)
    script(page, "first", "one", "| 3 × \\1 |\n\nA note.")
    script(page, "second", "two", "| new |")
    return page


def script(page, name, table, text, then=""):
    printed = f"progress\n<!-- table: {table} -->\n{text}\n<!-- end -->"
    (page.parents[1] / "benchmarks" / f"{name}.py").write_text(f"print({printed!a})\n{then}")


def test_every_block_has_a_benchmark_and_every_table_a_block(tables):
    names = [name for benchmark in tables.BENCHMARKS for name in benchmark.tables]
    assert len(names) == len(set(names))
    assert tables.disagreements(ROOT, known=names, wanted=names) == []


def test_the_catalogue_lists_every_script_that_makes_tables(tables):
    making = {
        path
        for path in (ROOT / "benchmarks").glob("*.py")
        if any(getattr(node, "name", "") == "tables" for node in ast.parse(path.read_bytes()).body)
    }
    assert making == {benchmark.script for benchmark in tables.BENCHMARKS}


def test_only_the_blocks_are_rewritten(tables, page):
    expected = PAGE.replace("| old |", "| 3 × \\1 |\n\nA note.")
    expected = expected.replace("two -->\n", "two -->\n| new |\n")
    for _ in range(2):
        assert tables.main([]) == 0
        assert page.read_text(encoding="utf-8") == expected


def test_a_name_runs_only_that_benchmark(tables, page):
    assert tables.main(["second"]) == 0
    assert page.read_text() == PAGE.replace("two -->\n", "two -->\n| new |\n")


def test_a_list_or_an_unknown_name_runs_nothing(tables, page):
    assert tables.main(["--list"]) == 0
    with pytest.raises(SystemExit, match="2"):
        tables.main(["first", "third"])
    assert page.read_text() == PAGE


@pytest.mark.parametrize(("table", "then"), [("one", "raise SystemExit(3)"), ("uno", "")])
def test_a_failed_benchmark_keeps_its_tables_and_the_next_still_runs(tables, page, table, then):
    script(page, "first", table, "| half done |", then)
    assert tables.main([]) == 1
    assert page.read_text() == PAGE.replace("two -->\n", "two -->\n| new |\n")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (PAGE + "<!-- table: three -->\n<!-- end -->\n", "no benchmark makes the block three"),
        (PAGE.partition("<!-- table: two")[0], "no page has a block for the table two"),
        (PAGE.replace("<!-- end -->\n", "", 1), "the block one has no <!-- end -->"),
        (PAGE * 2, "the block one stands twice"),
    ],
)
def test_docs_that_disagree_stop_the_run(tables, page, capsys, text, complaint):
    page.write_text(text)
    assert tables.main([]) == 2
    assert complaint in capsys.readouterr().err
    assert page.read_text() == text


@pytest.mark.parametrize("kind", ["shared", "programs", "packages"])
def test_a_missing_need_is_named_before_anything_runs(tables, page, monkeypatch, capsys, kind):
    needy = tables.Benchmark("second", ("two",), 1, **{kind: ("not_installed",)})
    monkeypatch.setattr(tables, "BENCHMARKS", (tables.BENCHMARKS[0], needy))
    assert tables.main([]) == 2
    assert "not_installed is missing" in capsys.readouterr().err
    assert page.read_text() == PAGE
