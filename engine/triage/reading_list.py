"""The order on screen, which holds still while someone reads."""

import numpy as np

from engine.corpus.columns import mask_of
from engine.triage.desk import Listing


class ReadingList:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.order = listing.order
        self.cursor = 0
        self.top = 0
        """The position of the first story on screen."""
        self.following = True
        self.new = 0
        """Stories that belong in the list and wait to be shown."""
        self.selected: set[int] = set()

    @property
    def current(self) -> int | None:
        return int(self.order[self.cursor]) if len(self.order) else None

    def move(self, by: int) -> None:
        self.cursor = max(0, min(self.cursor + by, len(self.order) - 1))

    def go_to(self, story: int | None) -> bool:
        """Put the cursor on a story if it is listed, on the same screen row as before."""
        found = np.flatnonzero(self.order == (-1 if story is None else story))
        if len(found):
            self.top, self.cursor = max(0, self.top + int(found[0]) - self.cursor), int(found[0])
        return bool(len(found))

    def page(self, rows: int) -> list[int]:
        """The stories on screen, scrolled just enough to show the cursor and the story after it."""
        ahead = rows > 3 and self.cursor + 1 < len(self.order)
        self.top = max(0, min(self.top, self.cursor), self.cursor + ahead - rows + 1)
        return self.order[self.top : self.top + rows].tolist()

    def update(self, listing: Listing, rows: int) -> None:
        """Take in a new look at the same view. What a verdict teaches reorders only what is below the screen."""
        earlier, self.listing = self.listing, listing
        if self.following or not len(self.order):
            self.order, self.cursor, self.top, self.new = listing.order, 0, 0, 0
            return
        size = max(listing.snapshot.corpus.text_count, earlier.snapshot.corpus.text_count)
        self.new = len(listing.order) - int(mask_of(self.order, size)[listing.order].sum())
        if (earlier.survey.relevant, earlier.survey.escalated) != (listing.survey.relevant, listing.survey.escalated):
            seen = self.order[: max(self.top + rows, self.cursor + 1)]
            below = mask_of(self.order[len(seen) :], size)
            self.order = np.concatenate([seen, listing.order[below[listing.order]]])

    def catch_up(self) -> None:
        """Show the latest order. The cursor keeps its story, or takes the next that is still listed.

        From the top, or with nothing to catch up on, the list goes back to following.
        """
        latest, onward = self.listing.order, self.order[self.cursor :]
        self.following = self.cursor == 0 or np.array_equal(latest, self.order)
        self.order, self.new = latest, 0
        survivors = onward[np.isin(onward, latest)]
        if self.following or not len(survivors):
            self.cursor = self.top = 0
        else:
            self.go_to(int(survivors[0]))
