"""Every figure that the relevant texts report, gathered by what it counts and where."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.corpus.columns import mask_of, spread_sample
from engine.corpus.corpus import DELETED, NO_TIME, Corpus
from engine.figures.admission import admitted
from engine.figures.figure import Figure, Tally
from engine.figures.places import CountPlaces
from engine.figures.scopes import WHOLE_EVENT, scopes
from engine.figures.standing import Report, settle
from engine.snapshot.snapshot import Snapshot
from engine.text.counts import KINDS, MEASURES, QUALIFIERS

_MAY_FALL = ("missing", "stranded", "without_power")
_LEVELS = 24
_MOST_EARLIER_REPORTS, _LATEST_REPORTS = 1500, 500
_MOST_TALLIES = 300
_LEAST_UNPLACED_SHARE = 0.2
_NEVER = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Board:
    tallies: tuple[Tally, ...] = ()
    """The whole event's first, and then the best attested places'."""
    superseded: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    """The texts whose counts have all been overtaken or corrected."""
    is_of_several: bool = False
    """Whether the counts are for several countries, so that one with no place need not be for them all."""

    @cached_property
    def current(self) -> dict[tuple[str, str | None, float], np.ndarray]:
        """The texts that state each current figure, by its measure, place and value."""
        texts: dict[tuple[str, str | None, float], list[int]] = defaultdict(list)
        for figure in self.figures:
            if figure.current:
                texts[figure.measure, figure.place, figure.value] += figure.texts
        return {key: np.unique(stating) for key, stating in texts.items()}

    @cached_property
    def figures(self) -> list[Figure]:
        """Current ones first, and the whole event's before a place's."""
        return sorted((figure for tally in self.tallies for figure in tally.figures), key=lambda f: not f.current)


class _Posts(NamedTuple):
    """For each text that has a count, what its posts say. Posts marked false or deleted are left out."""

    texts: np.ndarray
    copies: np.ndarray
    first_time: np.ndarray
    last_time: np.ndarray
    first_post: np.ndarray


class _Counts(NamedTuple):
    """A row for each count, in order of first appearance."""

    text: np.ndarray
    value: np.ndarray
    low: np.ndarray
    qualifier: np.ndarray
    time: np.ndarray
    last_time: np.ndarray
    copies: np.ndarray
    source: np.ndarray
    row: np.ndarray
    phrase: np.ndarray

    def at(self, rows: np.ndarray) -> "_Counts":
        return _Counts(*(column[rows] for column in self))


_last_made: WeakKeyDictionary[Snapshot, tuple[frozenset[int], _Posts, bytes, Board]] = WeakKeyDictionary()


@lru_cache(maxsize=2)
def _places_in(epoch: str) -> CountPlaces:
    """Counts keep their rows throughout an epoch, so its snapshots share what was looked up."""
    return CountPlaces()


def figures_of(
    snapshot: Snapshot,
    is_relevant: np.ndarray,
    false_stories: Collection[int] = (),
    is_barred: np.ndarray | None = None,
) -> Board:
    """The board is made again only if other counts are chosen by the two masks, which have a value for each text.

    A text that is not relevant still counts if it plainly reports the same event, unless it is barred.
    """
    false, last = frozenset(false_stories), _last_made.get(snapshot)
    count_text = snapshot.corpus.columns["count_text"]
    posts = last[1] if last and last[0] == false else _posts_of(snapshot.corpus, false)
    at = np.searchsorted(posts.texts, count_text)
    chosen = is_relevant[count_text] & (posts.copies[at] > 0)
    others = ~chosen & (posts.copies[at] > 0)
    if is_barred is not None:
        others &= ~is_barred[count_text]
    choice = chosen.tobytes() + others.tobytes()
    if last and last[2] == choice and all(map(np.array_equal, last[1], posts)):
        board = last[3]
    elif chosen.any():
        known = _places_in(snapshot.epoch) if snapshot.epoch else CountPlaces()
        chosen[admitted(snapshot, known, np.flatnonzero(chosen), np.flatnonzero(others), posts.first_time[at])] = True
        board = _board(snapshot, known, posts, np.flatnonzero(chosen))
    else:
        board = Board()
    _last_made[snapshot] = false, posts, choice, board
    return board


def posts_stating(corpus: Corpus, figure: Figure) -> list[int]:
    """The store row of the first post in each wording, oldest first."""
    posts = corpus.first_post[list(figure.texts)]
    return corpus.post_row[posts[posts < corpus.post_count]].tolist()


def _posts_of(corpus: Corpus, false: frozenset[int]) -> _Posts:
    texts = np.unique(corpus.columns["count_text"])
    posts = np.flatnonzero(mask_of(texts, corpus.text_count)[corpus.post_text])
    posts = posts[(corpus.post_flags[posts] & DELETED == 0) & ~np.isin(corpus.post_story[posts], list(false))]
    at, times = np.searchsorted(texts, corpus.post_text[posts]), corpus.times.believed[posts]
    first_time, last_time, first_post = np.full(len(texts), _NEVER), np.full(len(texts), NO_TIME), np.zeros_like(texts)
    dated = np.where(times == NO_TIME, _NEVER, times)
    np.minimum.at(first_time, at, dated)
    np.maximum.at(last_time, at, times)
    earliest = np.flatnonzero(dated == first_time[at])[::-1]
    first_post[at[earliest]] = posts[earliest]
    # An undated text counts as the oldest, so that it cannot pass for the latest news.
    first_time[first_time == _NEVER] = 0
    return _Posts(texts, np.bincount(at, minlength=len(texts)), first_time, last_time.clip(0), first_post)


def _board(snapshot: Snapshot, known: CountPlaces, posts: _Posts, chosen: np.ndarray) -> Board:
    corpus, columns = snapshot.corpus, snapshot.corpus.columns
    at = np.searchsorted(posts.texts, columns["count_text"][chosen])
    order = np.argsort(posts.first_time[at], kind="stable")
    chosen, at = chosen[order], at[order]
    text, first, time = posts.texts[at], posts.first_post[at], posts.first_time[at]
    measure, kind, qualifier = columns["count_codes"][chosen].T.astype(np.int64)
    low, value = columns["count_range"][chosen].T
    authors = corpus.post_author[first].astype(np.int64) * corpus.has_several_accounts
    source = np.where(authors, authors, -1 - columns["text_first_like"][text])
    counts = _Counts(
        text,
        value,
        low,
        qualifier,
        time,
        posts.last_time[at],
        posts.copies[at],
        source,
        corpus.post_row[first],
        columns["count_phrase"][chosen],
    )

    subject = measure * len(KINDS) + kind
    place, is_of_several = scopes(known.places, known.of(snapshot, chosen), subject, value, time, text)
    steps = np.linspace(*(corpus.period or (0, 0)), _LEVELS + 1)[1:]
    tallies, is_replaced, place_uses = [], np.zeros(len(text), bool), np.bincount(place)
    for rows in sorted(_groups(place.astype(np.int64) << 8 | subject), key=len, reverse=True)[:_MOST_TALLIES]:
        one = rows[0]
        name = ", ".join(name.written for name in known.places[place[one]]) or None
        tally = _tally(counts.at(rows), (MEASURES[measure[one]], KINDS[kind[one]], name), steps)
        # Where a stream is of several countries, the odd count with no place is not a count for them all.
        is_odd = is_of_several and len(rows) < _LEAST_UNPLACED_SHARE * np.count_nonzero(subject == subject[one])
        if place[one] == WHOLE_EVENT and is_odd:
            tally = replace(tally, figures=tuple(replace(f, status="unconfirmed") for f in tally.figures))
        is_replaced[rows] = np.isin(value[rows], [f.value for f in tally.figures if f.status == "replaced"])
        rank = not tally.lead.current, name is not None, -place_uses[place[one]], name or "", subject[one]
        tallies.append((rank, tally))
    ordered = tuple(tally for _, tally in sorted(tallies, key=lambda pair: pair[0]))
    return Board(ordered, np.setdiff1d(text[is_replaced], text[~is_replaced]), is_of_several)


def _groups(keys: np.ndarray) -> list[np.ndarray]:
    """The positions of each distinct key, rising."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _tally(counts: _Counts, about: tuple[str, str, str | None], steps: np.ndarray) -> Tally:
    sources, values = counts.source.tolist(), counts.value.tolist()
    first_mentions = dict(zip(zip(sources[::-1], values[::-1], strict=True), range(len(values))[::-1], strict=True))
    heard = np.sort(np.fromiter(first_mentions.values(), int))
    source_count = Counter(counts.value[heard].tolist())
    exact = heard[counts.value[heard] % 1 == 0]
    heard = exact if len(exact) else heard  # "dozens" stands only until someone gives a number
    heard = np.append(spread_sample(heard[:-_LATEST_REPORTS], _MOST_EARLIER_REPORTS), heard[-_LATEST_REPORTS:])
    qualifiers = [QUALIFIERS[code] for code in counts.qualifier[heard].tolist()]
    reports = map(
        Report,
        counts.time[heard].tolist(),
        counts.value[heard].tolist(),
        qualifiers,
        counts.phrase[heard].tolist(),
        counts.copies[heard].tolist(),
    )
    outcome = settle(reports, may_fall=about[0] in _MAY_FALL)
    standing = outcome.history[-1][0]
    status = dict.fromkeys(outcome.replaced, "replaced") | dict.fromkeys(outcome.rivals, "conflicting")
    status[standing] = "current"

    rows_of = defaultdict(list)
    for row, value in enumerate(values):
        rows_of[value].append(row)
    texts, _, lows, codes, times, last_times, copies, _, store_rows, _ = (column.tolist() for column in counts)
    figures = {
        value: Figure(
            *about,
            low=_commonest([lows[row] for row in rows]),
            value=value,
            qualifier=QUALIFIERS[int(_commonest([codes[row] for row in rows]))],
            status=status.get(value, "unconfirmed"),
            first_seen=next((times[row] for row in rows if times[row]), None),
            last_seen=max(last_times[row] for row in rows) or None,
            posts=sum(copies[row] for row in rows),
            sources=source_count[value],
            row=store_rows[rows[0]],
            texts=tuple(texts[row] for row in rows),
        )
        for value, rows in rows_of.items()
    }
    leading = [standing, *outcome.rivals]
    order = [*leading, *(value for value in reversed(figures) if value not in leading)]
    stood = np.searchsorted([since for _, since in outcome.history], steps, "right").tolist()
    levels = tuple(outcome.history[at - 1][0] if at else None for at in stood)
    return Tally(tuple(figures[value] for value in order), tuple(figures[v] for v, _ in outcome.history), levels)


def _commonest(values: list[float]) -> float:
    return values[0] if len(values) < 3 else Counter(values).most_common(1)[0][0]
