"""The order on screen, which holds still while someone reads."""

import time
from collections import deque
from collections.abc import Sequence

import numpy as np

from engine.corpus.columns import mask_of
from engine.triage.triage import Listing
from engine.triage.view import REACTION_SECONDS, URGENT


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
        self.new_urgent = 0
        """Of those, the ones that are urgent and unread."""
        self.risen = 0
        """Unread stories, waiting or further down, that now outrank the reader's place."""
        self.unseen: set[int] = set()
        """Unread stories that went in above the cursor, until it visits them."""
        self.selected: dict[int, int] = {}
        """Each selected story, with the last entry of the log that the operator had seen on selecting it."""
        self._replaced: deque[tuple[float, np.ndarray]] = deque(maxlen=4)
        """While following: the last few orders, each with the time when it left the screen."""
        self.too_new = np.zeros(0, int)
        """Stories that came into the list too shortly before the key that paused it to have been seen."""

    @property
    def current(self) -> int | None:
        return int(self.order[self.cursor]) if len(self.order) else None

    @property
    def passed(self) -> np.ndarray:
        """The stories that the reader has left behind."""
        return np.array([story for story in self.order[: self.cursor].tolist() if story not in self.unseen], int)

    def hold(self, pressed_at: float) -> int | None:
        """Stop following, unless there is nothing to read yet.

        If the top row changed too shortly before the key for anyone to have read it, the cursor goes back to the story
        that was being read, and that story is returned. It may no longer be listed.
        """
        seen = next((order for at, order in self._replaced if at > pressed_at - REACTION_SECONDS), None)
        self._replaced.clear()
        was_following, self.following = self.following, not len(self.order)
        if seen is None or not was_following:
            return None
        being_read, self.too_new = int(seen[0]), np.setdiff1d(self.order, seen, assume_unique=True)
        if being_read == self.current:
            return None
        if being_read in self.order:  # on the second row, so that what displaced it stays in sight
            self.order = np.insert(self.order[self.order != being_read], 1, being_read)
            self.cursor, self.unseen = 1, set(self._unread(self.order[:1]).tolist())
        return being_read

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
            if len(self.order):
                self._replaced.append((time.monotonic(), self.order))
            self._take_latest()
            self.cursor = self.top = 0
            return
        size = max(listing.snapshot.corpus.story_count, earlier.snapshot.corpus.story_count)
        waiting = listing.order[~mask_of(self.order, size)[listing.order]]
        self.new = len(waiting)
        self.new_urgent = len(self._unread(waiting[listing.survey.story_urgency[waiting] >= URGENT]))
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
        self.order, self.unseen, self.too_new = self.listing.order, set(), self.too_new[:0]
        self.new = self.new_urgent = self.risen = 0
