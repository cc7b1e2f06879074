"""Which names a reader could take for one another (after Unicode TS #39, §4)."""

import unicodedata

# Letters that are alike in one case or the other, since case is ignored.
_ALIKE = str.maketrans("i1|0", "lllo")
_PAIRS = {"rn": "m", "vv": "w"}


def look_alike(one: str, other: str) -> bool:
    """Ignores case, accents, spacing, punctuation and invisible characters."""
    # Greek Ν passes for N and its lower case ν for v, so case is folded both before and after.
    return _skeleton(one) == _skeleton(other) or (
        _skeleton(one.casefold()) == _skeleton(other.casefold())
    )


def _skeleton(name: str) -> str:
    letters = "".join(map(_prototype, unicodedata.normalize("NFKD", name)))
    folded = unicodedata.normalize("NFKD", letters).casefold().translate(_ALIKE)
    # Hangul fillers are letters that show nothing.
    seen = "".join(c for c in folded if c.isalnum() and c not in "\u115f\u1160")
    for pair, letter in _PAIRS.items():
        seen = seen.replace(pair, letter)
    return seen


def _prototype(character: str) -> str:
    """One character, ASCII if there is one, to stand for all that look like this one."""
    if character.isascii():
        return character
    from confusable_homoglyphs.confusables import confusables_data

    def alike(text: str) -> set[str]:
        # The table puts direction marks around right-to-left characters.
        entries = confusables_data.get(text) or confusables_data.get(f"\u200e{text}\u200e", ())
        return {entry["c"].strip("\u200e") for entry in entries}

    near = alike(character)
    if in_ascii := sorted(filter(str.isascii, near)):
        return in_ascii[0]
    return min(near.union({character}, *map(alike, near)))
