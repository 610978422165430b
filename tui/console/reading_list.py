"""The order of the stories on screen, which holds still while someone reads, and the cursor and selection in it."""

import time
from collections import deque
from collections.abc import Collection
from typing import TYPE_CHECKING

from engine.api.basics import REACTION_SECONDS

if TYPE_CHECKING:
    from engine.api.triage import Listing, StoryList


class ReadingList:
    def __init__(self, listing: "Listing", rows: int) -> None:
        self.listing = listing
        self.order = listing.order
        self.last_row = listing.summary.last_row
        """The last stored post that the reader can have seen in `order`."""
        self.rows = rows
        """How many stories fit on screen."""
        self.cursor = 0
        self.top = 0
        """The position of the first story on screen."""
        self.following = True
        """Whether each new ranking is shown at once. Any key pauses this."""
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
        self.too_new = self.order[:0]
        """Stories that came into the list too shortly before the key that paused it to have been seen."""
        self._replaced: deque[tuple[float, StoryList, int]] = deque(maxlen=4)
        """While following: the last few orders, each with the time when it left the screen and its `last_row`."""

    @property
    def current(self) -> int | None:
        return _first(self.order[self.cursor : self.cursor + 1])

    @property
    def on_screen(self) -> list[int]:
        return self.order[self.top : self.top + self.rows].tolist()

    @property
    def passed(self) -> "StoryList":
        """The stories above the cursor that the reader has been past."""
        return self.order[: self.cursor].without(self.unseen)

    def pause(self, pressed_at: float) -> int | None:
        """Stop following, unless there is nothing to read yet.

        If the top row changed too shortly before the key for anyone to have read it, the cursor goes back to the story
        that was being read, and that story is returned. It may no longer be listed.
        """
        recent = ((order, row) for at, order, row in self._replaced if at > pressed_at - REACTION_SECONDS)
        seen, last_seen_row = next(recent, (None, 0))
        self._replaced.clear()
        was_following, self.following = self.following, not self.order
        if seen is None or not was_following:
            return None
        self.last_row = last_seen_row
        being_read, self.too_new = seen[:1], self.order.without(seen)
        if _first(being_read) == self.current:
            return None
        if self.order.among(being_read):  # it goes on the second row, so that what displaced it stays in sight
            others = self.order.without(being_read)
            self.order = others[:1] + being_read + others[1:]
            self.cursor, self.unseen = 1, set(self._unread(others[:1]).tolist())
            self.scroll_to(0)
        return _first(being_read)

    def move(self, by: int) -> None:
        self.cursor = max(0, min(self.cursor + by, len(self.order) - 1))
        self.unseen -= {self.current}
        self.scroll_to(self.top)

    def scroll_to(self, top: int) -> None:
        """Scroll as near to `top` as still shows the cursor and, if there is room, the story after it."""
        ahead = self.rows > 3 and self.cursor + 1 < len(self.order)
        self.top = max(0, min(top, self.cursor), self.cursor + ahead - self.rows + 1)

    def resize(self, rows: int) -> None:
        self.rows = rows
        self.scroll_to(self.top)

    def go_to(self, story: int | None, top: int | None = None) -> bool:
        """Put the cursor on a story if it is listed. Without `top`, it stays on the same screen row."""
        position = None if story is None else self.order.position(story)
        if position is None:
            return False
        self.top = self.top + position - self.cursor if top is None else top
        self.move(position - self.cursor)
        return True

    def come_back(self, story: int | None, passed: "StoryList | Collection[int] | None" = None) -> None:
        """Pause the list at an earlier place, if it is still listed, and note what has gone in above it since."""
        self.following = not self.go_to(story)
        if passed is not None:
            self.unseen = set(self._unread(self.order[: self.cursor].without(passed)).tolist())

    def visit_unseen(self) -> bool:
        """Go to the best of the stories that went in above the cursor."""
        return self.go_to(_first(self.order.among(self.unseen)))

    def update(self, listing: "Listing") -> None:
        """Take in a newer listing of the same view. A verdict's feedback reorders only what is below the screen."""
        earlier, self.listing = self.listing, listing
        if self.following or not self.order:
            if self.order:
                self._replaced.append((time.monotonic(), self.order, self.last_row))
            self._take_latest()
            self.cursor = self.top = 0
            return
        waiting = listing.news_for(self.order, self.last_row)
        self.new, self.new_urgent = len(waiting), len(self._unread(listing.urgent(waiting)))
        seen = self.order[: self.top + self.rows]
        if not listing.learnt_same_as(earlier):
            self.order = seen + listing.order.among(self.order[len(seen) :])
        self.risen = len(self._unread(listing.order[: self.cursor + 1].without(seen)))
        if self.unseen:
            self.unseen = set(self._unread(self.order.among(self.unseen)).tolist())

    def catch_up(self) -> None:
        """Show the latest order. The cursor keeps its story, or takes the next that is still listed.

        From the top, or with nothing to catch up on, the list goes back to following.
        """
        latest, passed, onward = self.listing.order, self.passed, self.order[self.cursor :]
        self.following = self.cursor == 0 or latest == self.order
        self._take_latest()
        onward = onward.among(latest)
        # The briefing moves decided rows to its end, where the reader does not want to follow them.
        still_listed = _first(self._unread(onward) if self.listing.view.order == "briefing" else onward[:0])
        still_listed = _first(onward) if still_listed is None else still_listed
        if self.following or still_listed is None:
            self.cursor = self.top = 0
        else:
            self.come_back(still_listed, passed)

    def _take_latest(self) -> None:
        self.order, self.unseen, self.too_new = self.listing.order, set(), self.too_new[:0]
        self.new = self.new_urgent = self.risen = 0
        self.last_row = self.listing.summary.last_row

    def _unread(self, stories: "StoryList") -> "StoryList":
        return self.listing.with_verdict(None, stories)


def _first(stories: "StoryList") -> int | None:
    return next(iter(stories[:1].tolist()), None)
