"""Finding and rewriting the marked blocks of the docs."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from markdown_tables import marked

_OPENING = re.compile(r"^<!-- table: (\S+) -->$", re.MULTILINE)
# A block holds no other marker, so one that lacks its end cannot swallow the prose after it.
_BLOCK = re.compile(r"^<!-- table: (\S+) -->\n((?:(?!<!-- ).*\n)*)<!-- end -->$", re.MULTILINE)


def pages(root: Path) -> list[Path]:
    patterns = ("README.md", "docs/*.md", "models/cards/*.md")
    return [page for pattern in patterns for page in sorted(root.glob(pattern))]


def blocks(text: str) -> dict[str, str]:
    return {name: body.removesuffix("\n") for name, body in _BLOCK.findall(text)}


def disagreements(root: Path, *, known: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """Every block must be whole, stand once and be `known`. Each of `wanted` must have one."""
    names, found, problems = set(known), Counter[str](), []
    for page in pages(root):
        text, where = page.read_text(encoding="utf-8"), page.relative_to(root)
        for name in _OPENING.findall(text):
            found[name] += 1
            if name not in blocks(text):
                problems.append(f"{where}: the block {name} has no <!-- end -->")
            if name not in names:
                problems.append(f"{where}: no benchmark makes the block {name}")
            if found[name] > 1:
                problems.append(f"{where}: the block {name} stands twice in the docs")
    return problems + [f"no page has a block for the table {n}" for n in wanted if n not in found]


def rewrite(root: Path, tables: Mapping[str, str]) -> list[Path]:
    """Returns the pages that changed."""

    def renewed(block: re.Match[str]) -> str:
        return marked(block[1], tables[block[1]]) if block[1] in tables else block[0]

    changed = []
    for page in pages(root):
        before = page.read_text(encoding="utf-8")
        if (after := _BLOCK.sub(renewed, before)) != before:
            page.write_text(after, encoding="utf-8")
            changed.append(page)
    return changed
