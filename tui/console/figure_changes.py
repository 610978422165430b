"""What the status line says when a figure for the whole event changes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from engine.api.triage import Listing


class FigureChanges:
    """Compares each listing's figures with those that the operator last had."""

    def __init__(self) -> None:
        self._basis: object = None
        self._place: str | None = None
        self._known: dict[tuple[str, str | None], str] = {}
        self._latest: dict[tuple[str, str | None], str] = {}

    def notice(self, listing: "Listing") -> None:
        """Call it off the screen's thread, since it may have to work the figures out."""
        board = listing.figures
        # Where a stream is of several countries, the best attested place stands in for the whole event.
        place = next((t.lead.place for t in board.tallies if t.lead.place), None) if board.is_of_several else None
        latest = {(tally.name, tally.lead.place): tally.lead.amount for tally in board.tallies if tally.lead.current}
        basis = listing.view.seed, listing.summary.epoch
        if basis != self._basis:  # another seed is another event, whose figures have not changed
            self._basis, self._known = basis, latest
        self._latest, self._place = latest, place

    @property
    def has_looked(self) -> bool:
        return self._basis is not None

    def seen(self) -> None:
        self._known = self._latest

    def text(self, most: int = 2) -> str:
        """Such as "dead 91 → 24", gravest first. Empty if nothing has changed."""
        changes = [
            f"{name}{f' in {place}' if place else ''} {f'{old} → ' if old else ''}{new}"
            for (name, place), new in self._latest.items()
            if place == self._place and (old := self._known.get((name, place))) != new
        ]
        return ", ".join(changes[:most]) + (f" +{len(changes) - most}" if len(changes) > most else "")
