"""Reading a report back, with other programs."""

import subprocess
from html.parser import HTMLParser
from pathlib import Path


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text.append((self.lasttag, data))

    def all(self, tag):
        return [attributes for name, attributes in self.tags if name == tag]


def text_of(path):
    if Path(path).suffix == ".html":
        return "".join(data for tag, data in Page(path).text if tag not in ("style", "script"))
    command = ["pdftotext", "-raw", path, "-"]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode()


def missing_from(path, *phrases):
    """Those that the report does not hold, wherever its lines break."""
    text = "".join(text_of(path).split())
    return [phrase for phrase in phrases if "".join(phrase.split()) not in text]
