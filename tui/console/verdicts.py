"""The keys that decide. Each waits for the disk before the screen shows anything."""

from typing import TYPE_CHECKING

from engine.errors import WatchfloorError
from tui.marks import VERDICT_WORDS

if TYPE_CHECKING:
    from engine.triage.stories import Story
    from engine.workspace.decisions import Entry
    from tui.console.app import Console

LARGEST_BULK = 20_000


def _stories(count: int) -> str:
    return "1 story" if count == 1 else f"{count:,} stories"


class Verdicts:
    def __init__(self, console: "Console") -> None:
        self.console, self.session = console, console.session

    @property
    def story(self) -> "Story":
        if story := self.session.story:
            return story
        raise WatchfloorError("No story is under the cursor.")

    async def _decide(self, field: str, value: str) -> int:
        import numpy as np

        story, listing = self.story, self.session.listing
        selected = self.session.list.selected if self.session.list and not self.console.sheet.page else set()
        if not selected:
            listing.ledger.decide([story.post.id], field, value)
        else:
            numbers = np.array(sorted(selected))
            await self.session.at_desk(lambda: listing.ledger.decide(listing.post_ids(numbers), field, value))
        self.session.look_again()
        return len(selected) or 1

    async def verdict(self, verdict: str) -> None:
        story, count = self.story, await self._decide("verdict", verdict)
        disputed = self.session.listing.ledger.standing(story.number).disputed
        if rivals := [entry for entry in disputed if entry.field == "verdict" and entry.value != verdict]:
            self.session.say(f"{rivals[0].operator} chose {rivals[0].value} at the same moment. Both are recorded.")
        elif count > 1:
            self.session.say(f"{_stories(count)}: {VERDICT_WORDS[verdict]}. u undoes it.")
        self.console.sheet.pages.clear()
        if shown := self.session.list:
            shown.move(0 if shown.selected and story.number not in shown.selected else 1)
            shown.selected.clear()

    async def state(self, state: str) -> None:
        state = "unverified" if self.session.listing.ledger.standing(self.story.number).state == state else state
        self.session.say(f"{_stories(await self._decide('state', state))} marked {state}.")

    def note(self) -> None:
        async def add(note: str) -> None:
            if note:
                self.session.say(f"Note added to {_stories(await self._decide('note', note))}.")

        self.console.prompt.ask(f"Note on: {' '.join(self.story.post.text[:60].split())}", add)

    def select(self) -> None:
        if shown := self.session.list:
            shown.selected ^= {self.story.number}
            shown.move(1)

    def select_all(self) -> None:
        """Outside a verdict's own view this passes over decided stories, so that no escalation is swept away."""
        if not (shown := self.session.list):
            return
        stories, ledger = shown.order, shown.listing.ledger
        if self.session.view.queue in ("all", "unread"):
            stories = stories[ledger.with_verdict(None, shown.listing.snapshot.corpus.text_count)[stories]]
        if len(stories) > LARGEST_BULK:
            raise WatchfloorError(
                f"One verdict may cover {LARGEST_BULK:,} stories, not {len(stories):,}. Filter first."
            )
        shown.selected = set(stories.tolist())
        passed = f", leaving {len(shown.order) - len(stories):,} already decided" * (len(stories) < len(shown.order))
        self.session.say(f"Selected {_stories(len(stories))}{passed}. Give a verdict, or Esc.")

    def undo(self) -> None:
        self._report("Undid", self.session.listing.ledger.undo())

    def redo(self) -> None:
        self._report("Redid", self.session.listing.ledger.redo())

    def _report(self, did: str, reversed_action: "tuple[Entry, set[int]] | None") -> None:
        if reversed_action is None:
            raise WatchfloorError(f"Nothing to {did[:2].lower()}do.")
        entry, stories = reversed_action
        self.session.say(f"{did} {'the note' if entry.field == 'note' else entry.value} on {_stories(len(stories))}.")
        if self.session.list and len(stories) == 1 and not self.console.sheet.page:
            top = self.session.list.top
            self.session.list.go_to(next(iter(stories)))
            self.session.list.top = top
        self.session.look_again()
