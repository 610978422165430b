"""Names of countries, regions and towns, from GeoNames (CC BY 4.0) and ISO 3166. Many are also ordinary words."""

import gzip
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

GAZETTEER = Path(__file__).with_name("gazetteer.txt.gz")
KINDS = ("country", "state", "city", "state code", "county", "region", "town", "village", "other name")
"""The file has one line of names for each kind. A name of two kinds is kept under the earlier."""

WELL_KNOWN = {KINDS.index(kind) for kind in ("country", "state", "city", "county")}
"""The kinds whose names are seldom anything but a place."""

_LONGEST_NAME = 4


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """A name without case, accents, spaces or punctuation, so that #SaoPaulo matches São Paulo."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


@cache
def _names() -> dict[str, int]:
    names: dict[str, int] = {}
    with gzip.open(GAZETTEER, "rt", encoding="utf-8") as lines:
        for kind, line in enumerate(lines):
            names.update(dict.fromkeys(line.split(), kind))
    return names


def find_places(keys: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """The first index, the index after, and the kind of each name in a post's `name_key`s, longest first."""
    names = _names()
    matched_to = 0
    for first, joined in enumerate(keys):
        if first < matched_to or not joined:
            continue
        kind, after = names.get(joined), first + 1
        for last in range(first + 1, min(first + _LONGEST_NAME, len(keys))):
            joined += keys[last]
            if keys[last] and joined in names:
                kind, after = names[joined], last + 1
        if kind is not None:
            yield first, after, kind
            matched_to = after
