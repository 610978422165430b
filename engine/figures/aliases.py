"""Joins the ways of writing one place: its initials, a shorter or longer name, and a name cut off or misspelt."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from engine.figures.places import Name, Place
from engine.figures.series import cells_around, cells_of
from engine.labels.gazetteer import name_key

_JOINERS = frozenset(["and", "of", "the", "de", "del", "do", "da", "di", "y", "e", "et"])
_MOST_COMPARED, _MOST_HEADS = 300, 40
_SHORTEST_MISSPELT, _LEAST_LIKENESS = 5, 0.83


def joined_aliases(
    places: Sequence[Place],
    place: np.ndarray,
    subject: np.ndarray,
    value: np.ndarray,
    time: np.ndarray,
    apart: set[tuple[int, int]],
) -> np.ndarray:
    """`place`, with each alias replaced by the commonest name. `apart` has the pairs that a post tells apart."""
    uses = np.bincount(place, minlength=len(places))
    by_use = [number for number in np.argsort(-uses, kind="stable").tolist() if number and uses[number]]
    by_use = by_use[:_MOST_COMPARED]
    words = _spelt_out({number: places[number] for number in by_use})
    countries = {number: {name.key for name in places[number] if name.is_country} for number in by_use}
    cells = cells_of(subject, value, time)

    def is_same(number: int, group: list[int]) -> bool:
        # A list of places is not another name for each of them, so it cannot bring them in.
        names = [member for member in group if len(places[member]) == 1 or member == group[0]]
        kin = [
            member
            for member in names
            if words[number] >= words[member] or (words[number] < words[member] and len(places[member]) == 1)
        ]
        if not kin or any((number, member) in apart or (member, number) in apart for member in group):
            return False
        if countries[number] and countries[group[0]] and countries[number] != countries[group[0]]:
            return False
        if any(words[number] == words[member] for member in kin):
            return True
        theirs = np.isin(place, group)
        ours = (place == number) & np.isin(subject, subject[theirs])
        return bool(ours.any() and np.isin(cells[ours], cells_around(cells[theirs])).mean() >= 0.5)

    groups: list[list[int]] = []
    for number in sorted(by_use, key=lambda number: len(places[number]) > 1):
        is_list = len(places[number]) > 1
        # A much used list of places is a subject of its own, and not a part of one of them.
        heads = (group for group in groups[:_MOST_HEADS] if not is_list or uses[number] <= uses[group].sum())
        if group := next((group for group in heads if is_same(number, group)), None):
            group.append(number)
        else:
            groups.append([number])
    joined = np.arange(len(places))
    for group in groups:
        in_full = (number for number in group if len(places[number]) == 1 and not _initials(places[number][0]))
        full = next(in_full, group[0])
        joined[group] = full if words[full] == words[group[0]] else group[0]
    return joined[place]


def _words(name: Name) -> list[str]:
    keys = [name_key(word) for word in re.split(r"[\s-]+", name.written)]
    return [key for key in keys if key and key not in _JOINERS] or [name.key]


def _initials(name: Name) -> str:
    return name.key if name.written.isupper() and 2 <= len(name.key) <= 3 else ""


def _spelt_out(places: dict[int, Place]) -> dict[int, frozenset[str]]:
    """The words of each place, given commonest first, with initials and slips replaced by what the stream says."""
    names = list(dict.fromkeys(name for place in places.values() for name in place))
    in_full: dict[str, list[str]] = {}
    spelling: dict[str, str] = {}
    known: dict[str, list[str]] = defaultdict(list)
    for name in names:
        if len(words := _words(name)) > 1:
            in_full.setdefault("".join(word[0] for word in words), words)
    for name in names:
        for word in _words(name):
            if word not in spelling:
                may_be_slip = len(word) >= _SHORTEST_MISSPELT and not name.is_listed
                like = get_close_matches(word, known[word[:2]], 1, _LEAST_LIKENESS) if may_be_slip else []
                spelling[word] = like[0] if like else word
                if not like:
                    known[word[:2]].append(word)
    return {
        number: frozenset(spelling[word] for name in place for word in in_full.get(_initials(name)) or _words(name))
        for number, place in places.items()
    }
