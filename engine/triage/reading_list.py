"""The order on screen, which holds still while someone reads."""

from collections.abc import Sequence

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
        self.risen = 0
        """Unread stories, waiting or further down, that now outrank the reader's place."""
        self.unseen: set[int] = set()
        """Unread stories that went in above the cursor, until it visits them."""
        self.selected: set[int] = set()

    @property
    def current(self) -> int | None:
        return int(self.order[self.cursor]) if len(self.order) else None

    @property
    def passed(self) -> np.ndarray:
        """The stories that the reader has left behind."""
        return np.array([story for story in self.order[: self.cursor].tolist() if story not in self.unseen], int)

    def hold(self) -> None:
        """Stop following, unless there is nothing to read yet."""
        self.following = not len(self.order)

    def move(self, by: int) -> None:
        self.cursor = max(0, min(self.cursor + by, len(self.order) - 1))
        self.unseen -= {self.current}

    def go_to(self, story: int | None) -> bool:
        """Put the cursor on a story if it is listed, on the same screen row as before."""
        found = np.flatnonzero(self.order == (-1 if story is None else story))
        if len(found):
            self.top, self.cursor = max(0, self.top + int(found[0]) - self.cursor), int(found[0])
            self.move(0)
        return bool(len(found))

    def come_back(self, story: int | None, passed: Sequence[int] | np.ndarray | None = None) -> None:
        """Hold the list at an earlier place, if it is still listed, and note what has gone in above it since."""
        self.following = not self.go_to(story)
        if passed is not None:
            above = self.order[: self.cursor]
            self.unseen = set(self._unread(above[~np.isin(above, passed)]).tolist())

    def visit_unseen(self) -> bool:
        """Go to the best of the stories that went in above the cursor."""
        return bool(self.unseen) and self.go_to(int(self.order[np.isin(self.order, list(self.unseen))][0]))

    def _unread(self, stories: np.ndarray) -> np.ndarray:
        return stories[self.listing.ledger.with_verdict(None, int(stories.max(initial=0)) + 1)[stories]]

    def page(self, rows: int) -> list[int]:
        """The stories on screen, scrolled just enough to show the cursor and the story after it."""
        ahead = rows > 3 and self.cursor + 1 < len(self.order)
        self.top = max(0, min(self.top, self.cursor), self.cursor + ahead - rows + 1)
        return self.order[self.top : self.top + rows].tolist()

    def update(self, listing: Listing, rows: int) -> None:
        """Take in a new look at the same view. What a verdict teaches reorders only what is below the screen."""
        earlier, self.listing = self.listing, listing
        if self.following or not len(self.order):
            self._take_latest()
            self.cursor = self.top = 0
            return
        size = max(listing.snapshot.corpus.text_count, earlier.snapshot.corpus.text_count)
        self.new = len(listing.order) - int(mask_of(self.order, size)[listing.order].sum())
        seen = self.order[: max(self.top + rows, self.cursor + 1)]
        if (earlier.survey.relevant, earlier.survey.escalated) != (listing.survey.relevant, listing.survey.escalated):
            below = mask_of(self.order[len(seen) :], size)
            self.order = np.concatenate([seen, listing.order[below[listing.order]]])
        leading = listing.order[: self.cursor + 1]
        self.risen = len(self._unread(leading[~mask_of(seen, size)[leading]]))
        self.unseen = set(self._unread(np.fromiter(self.unseen, int)).tolist())

    def catch_up(self) -> None:
        """Show the latest order. The cursor keeps its story, or takes the next that is still listed.

        From the top, or with nothing to catch up on, the list goes back to following.
        """
        latest, passed, onward = self.listing.order, self.passed, self.order[self.cursor :]
        self.following = self.cursor == 0 or np.array_equal(latest, self.order)
        self._take_latest()
        survivors = onward[np.isin(onward, latest)]
        if self.following or not len(survivors):
            self.cursor = self.top = 0
        else:
            self.come_back(int(survivors[0]), passed)

    def _take_latest(self) -> None:
        self.order, self.new, self.risen, self.unseen = self.listing.order, 0, 0, set()
