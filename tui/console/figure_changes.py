"""What the status line says when a figure for the whole event changes."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from engine.api.triage import Listing, Tally

_GRAVEST_FIRST = ("dead", "missing", "injured", "stranded", "evacuated")
# A backlog comes in large batches, close together. A feed adds little at a time, or pauses.
_BACKLOG_GROWTH, _BACKLOG_PAUSE_SECONDS = 1.05, 10

_Key = tuple[str, str | None]


class _Look(NamedTuple):
    """What a listing was made from."""

    changes: int
    posts: int
    texts: int
    decisions: object
    is_behind: bool
    """Whether there were no posts yet, or many still to be indexed."""


def _gravity(tally: "Tally") -> tuple[int, bool]:
    measure = tally.lead.measure
    return _GRAVEST_FIRST.index(measure) if measure in _GRAVEST_FIRST else len(_GRAVEST_FIRST), bool(tally.lead.kind)


class FigureChanges:
    """Compares each listing's figures with those that the operator last had.

    Figures also shift as the encoder reads posts that were there all along. That is not news, and is not flagged.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._basis: object = None
        self._place: str | None = None
        self._known: dict[_Key, str] = {}
        self._latest: dict[_Key, str] = {}
        self._last = _Look(0, 0, 0, None, True)
        self._old_texts = 0
        """How many texts there were when the operator last had the figures."""
        self._is_loading, self._arrived_at = False, 0.0

    def notice(self, listing: "Listing") -> None:
        """Call it off the screen's thread, since it may have to work the figures out."""
        board, corpus = listing.figures, listing.snapshot.corpus
        # Where a stream is of several countries, the best attested place stands in for the whole event.
        place = next((t.lead.place for t in board.tallies if t.lead.place), None) if board.is_of_several else None
        tallies = {(t.name, t.lead.place): t for t in sorted(board.tallies, key=_gravity) if t.lead.current}
        latest = {key: tally.lead.amount for key, tally in tallies.items()}
        is_behind = not corpus.post_count or listing.store.totals().posts > _BACKLOG_GROWTH * corpus.post_count
        decisions = listing.ledger.version, dict(listing.survey.relevant)
        look = _Look(listing.summary.changes, corpus.post_count, corpus.text_count, decisions, is_behind)
        basis, last = (listing.view.seed, listing.summary.epoch), self._last
        is_first, has_arrivals = basis != self._basis, look.changes != last.changes
        if is_first:
            self._is_loading, self._arrived_at = is_behind, self._clock()
        elif has_arrivals:
            is_soon = self._clock() - self._arrived_at < _BACKLOG_PAUSE_SECONDS
            self._is_loading &= last.is_behind or (is_soon and look.posts > _BACKLOG_GROWTH * last.posts)
            self._arrived_at = self._clock()

        is_withdrawn = look.changes - look.posts != last.changes - last.posts
        # Another seed is another event, whose figures have not changed.
        if is_first or (self._is_loading and has_arrivals):
            self._known, self._old_texts = latest, look.texts
        elif look.decisions == last.decisions and not is_withdrawn:
            known = dict(self._known)
            changed = [key for key in latest if latest[key] != self._latest.get(key)]
            arrived = set(corpus.post_text[last.posts :].tolist()) if changed else set()
            for key in changed:
                is_posted = any(not arrived.isdisjoint(figure.texts) for figure in tallies[key].figures)
                # A new post may count only later, once the encoder has found it relevant.
                if not is_posted and min(tallies[key].lead.texts) < self._old_texts:
                    known[key] = latest[key]
            self._known = known
        self._basis, self._last, self._latest, self._place = basis, look, latest, place

    @property
    def has_looked(self) -> bool:
        return self._basis is not None

    def seen(self) -> None:
        self._known, self._old_texts = self._latest, self._last.texts

    def text(self, most: int = 2) -> str:
        """Such as "dead 91 → 24", gravest first. Empty if nothing has changed."""
        changes = [
            f"{name}{f' in {place}' if place else ''} {f'{old} → ' if old else ''}{new}"
            for (name, place), new in self._latest.items()
            if place == self._place and (old := self._known.get((name, place))) != new
        ]
        return ", ".join(changes[:most]) + (f" +{len(changes) - most}" if len(changes) > most else "")
