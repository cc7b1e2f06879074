"""Tables as the docs hold them: each by name, between two comments."""

from collections.abc import Iterable, Mapping, Sequence


def table(head: Sequence[str], rows: Iterable[Sequence[object]], note: str = "") -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (head, *rows)]
    text = "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])
    return f"{text}\n\n{note}" if note else text


def marked(name: str, text: str) -> str:
    return f"<!-- table: {name} -->\n{text}\n<!-- end -->"


def print_tables(tables: Mapping[str, str]) -> None:
    print(*(marked(name, text) for name, text in tables.items()), sep="\n\n")
