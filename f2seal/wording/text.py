"""Names, notes and file names are other people's text, and stay text."""

import unicodedata

# Control, format (bidi too), private use, surrogate, and line breaks.
_HIDDEN = {"Cc", "Cf", "Co", "Cs", "Zl", "Zp"}
_JOINERS = "\u200c\u200d"  # ordinary spelling in Persian and Indic scripts


def inert(text: object) -> str:
    """One line, with whatever a terminal would obey written out as an escape."""
    return "".join(
        char.encode("unicode_escape").decode()
        if unicodedata.category(char) in _HIDDEN and char not in _JOINERS
        else char
        for char in str(text)
    )


def quoted(text: str) -> str:
    """Someone's own words, marked so that they cannot pass for f2seal's."""
    return '"' + inert(text).replace('"', '\\"') + '"'
