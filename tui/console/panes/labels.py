"""Pane 3: the story under the cursor, with its labels, its six-question card, and why it ranks where it does."""

from rich.text import Text

from tui.console.panes.lines import Pane, step, wrapped
from tui.console.panes.story import FACTS_FROM, StoryParts

_IN_FULL_FROM = 13


class LabelsPane(Pane):
    _top = 0
    _story: int | None = None

    def move(self, direction: str) -> None:
        self._top = max(0, self._top + step(direction, self.content_size.height - 2))

    def lines(self, width: int, height: int) -> list[Text]:
        ui, session = self.ui, self.session
        legend = wrapped(self.palette.legend(), width) if ui.wide or ui.one_pane else []
        room, story = max(1, height - len(legend)), session.story
        body, title, subtitle = [Text("The selected post shows here.", self.palette["quiet"])], "3 Labels", ""
        if story and session.list:
            self._top, self._story = self._top if story.number == self._story else 0, story.number
            parts = StoryParts(ui, session.zone, session.list.listing, story)
            body = parts.in_full(width, room) if self.is_active or room >= _IN_FULL_FROM else []
            if not body or (not self.is_active and len(body) > room):
                body = parts.in_brief(width, room)
                if room < FACTS_FROM:  # with no room for these inside, they go in the border
                    title = " · ".join(filter(None, [title, story.kind, story.post.author and f"@{story.post.author}"]))
                    subtitle = parts.scores().plain
        self._top = max(0, min(self._top, len(body) - room))
        self.title(title, "more below (j)" if self.is_active and self._top + room < len(body) else subtitle)
        return (body[self._top :] + [Text()] * room)[:room] + legend
