"""Which places are only other names for the whole event, or for each other.

Posts give one toll "in" a town, its region and its country, so the names cannot tell. The counts can: two names for
one thing have much the same counts at the same time.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.figures.aliases import joined_aliases
from engine.figures.places import Place
from engine.figures.series import cells_around, cells_of

WHOLE_EVENT = 0

_MAJOR_SHARE = 0.12
"""A name in this share of the counts that have a place is one of the stream's main subjects."""
_FEWEST_FOR_MAJOR = 3
_MOST_COMPARED = 40


def scopes(
    places: Sequence[Place],
    place: np.ndarray,
    subject: np.ndarray,
    value: np.ndarray,
    time: np.ndarray,
    text: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """The place under which each count is listed, and whether the stream is of several countries at once.

    The arrays have a row for each count, and `subject` numbers what it counts.
    """
    place = joined_aliases(places, place, subject, value, time, set(_told_apart(place, subject, value, text)))
    uses = np.bincount(place, minlength=len(places))
    by_use = [number for number in np.argsort(-uses, kind="stable").tolist() if number and uses[number]]
    if not by_use:
        return place, False
    named: Counter[str] = Counter()
    for number in by_use:
        named.update({name.key: int(uses[number]) for name in places[number]})
    enough = max(_FEWEST_FOR_MAJOR, _MAJOR_SHARE * uses[1:].sum())
    major = {key for key, count in named.items() if count >= enough}
    countries = {name.key for number in by_use for name in places[number] if name.is_country}
    apart = _told_apart(place, subject, value, text)
    if len(major & countries) > 1:
        return _among_several(places, by_use, place, subject << 32 | value.astype(np.int64), apart), True

    main = named.most_common(1)[0][0]
    cells = cells_of(subject, value, time)
    # Posts list such a place beside others, each with its own count.
    listed = np.zeros(len(places))
    for (lesser, greater), times in apart.items():
        listed[[lesser, greater]] += times
    is_part = listed > uses / 3
    is_whole = np.zeros(len(places), bool)
    is_whole[WHOLE_EVENT] = True
    for number in by_use:
        if [name.key for name in places[number]] == [main]:
            # One post that gives a town's count does not make that town the event.
            is_whole[number] = uses[number] >= uses.sum() / 5 and uses[number] > 1 and not is_part[number]
    is_abroad = np.zeros(len(places), bool)
    for number in by_use:
        keys = {name.key for name in places[number]}
        is_abroad[number] = bool(keys & countries) and main not in keys and not keys & major
    for _ in range(2):  # a name that has joined may bring in another
        around = cells_around(cells[is_whole[place]])
        agreeing = np.bincount(place, np.isin(cells, around), len(places))
        for number in np.flatnonzero((agreeing >= uses / 2) & (uses > 0) & ~is_whole).tolist():
            is_same = not is_abroad[number] or (main not in countries and uses[number] > 1)
            is_whole[number] = is_same and not is_part[number]
    return np.where(is_whole[place], WHOLE_EVENT, place), False


def _told_apart(
    place: np.ndarray, subject: np.ndarray, value: np.ndarray, text: np.ndarray
) -> Counter[tuple[int, int]]:
    """How often one text gives two places different counts of the same thing. The lesser place is first."""
    order = np.lexsort((value, subject, text))
    place, subject, text = place[order], subject[order], text[order]
    pairs = (text[1:] == text[:-1]) & (subject[1:] == subject[:-1]) & (place[1:] != place[:-1]) & (place[:-1] > 0)
    return Counter(zip(place[:-1][pairs].tolist(), place[1:][pairs].tolist(), strict=True))


def _among_several(
    places: Sequence[Place], by_use: list[int], place: np.ndarray, figure: np.ndarray, apart: Counter[tuple[int, int]]
) -> np.ndarray:
    """Joins each place to a commoner one with the very same counts, and gives a count with no place to its place."""
    stated = {number: Counter(figure[place == number].tolist()) for number in by_use[:_MOST_COMPARED]}
    joined, members = np.arange(len(places)), dict[int, list[int]]()

    def may_join(one: int, other: int) -> bool:
        ours, theirs = ({name.key for name in places[number] if name.is_country} for number in (one, other))
        return not (ours and theirs and ours != theirs or apart[one, other] or apart[other, one])

    for number, own in stated.items():
        shared = {
            head: sum(min(count, stated[head][key]) for key, count in own.items())
            for head, group in members.items()
            if all(may_join(number, member) for member in group)
        }
        head = max(shared, key=shared.__getitem__, default=number)
        is_alias = head != number and shared[head] >= max(2, 0.6 * own.total())
        joined[number] = head if is_alias else number
        members.setdefault(int(joined[number]), []).append(number)
    place = joined[place]
    homes: dict[int, int] = {}
    for (key, number), _ in Counter(
        zip(figure[place > 0].tolist(), place[place > 0].tolist(), strict=True)
    ).most_common():
        homes.setdefault(key, number)
    place[place == 0] = [homes.get(key, WHOLE_EVENT) for key in figure[place == 0].tolist()]
    return place
