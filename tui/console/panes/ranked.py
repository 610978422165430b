"""Pane 1: the ranked stories. Only the rows on screen are ever built, so any length scrolls alike."""

from typing import TYPE_CHECKING

from rich.text import Text

from engine.clock import DAY, shown
from engine.text.safety import one_line
from engine.text.words import body_bounds
from engine.triage.view import URGENT
from tui import marks
from tui.console.panes.lines import Lines, fitted, step, wrapped

if TYPE_CHECKING:
    from engine.triage.reading_list import ReadingList
    from engine.triage.stories import Story

_TWO_LINES_FROM = 26
_TYPE_COLUMN_FROM = 100
_LONGEST_PREVIEW = 500


class RankedPane(Lines):
    def move(self, direction: str) -> None:
        session = self.console.session
        if session.list:
            session.list.move(step(direction, session.rows))

    def lines(self, width: int, height: int) -> list[Text]:
        session = self.console.session
        depth = 2 if height >= _TWO_LINES_FROM else 1
        session.rows = max(1, height // depth)
        if session.list is None:
            return self._last_screen(width)
        listing, view = session.list.listing, session.list.listing.view
        numbers = session.list.page(session.rows)
        stories = listing.stories(numbers)
        session.on_screen = [story for story in stories if story]
        listed, hidden = len(session.list.order), listing.story_count - len(listing.order)
        order = "urgent first" if view.order == "urgency" else "" if view.method == "auto" else view.method
        self.title(
            " · ".join(
                filter(None, ["1 Ranked", view.queue * (view.queue != "all"), order, view.filter and f"/{view.filter}"])
            ),
            " · ".join(
                [f"{len(session.list.selected):,} selected"] * bool(session.list.selected)
                + [f"{min(listed, session.list.cursor + 1):,} of {listed:,}"]
                + [f"{hidden:,} hidden"] * bool(hidden)
            ),
        )
        if not numbers:
            return [Text(), *wrapped(Text(self._why_empty(session.list), self.console.palette["quiet"]), width)]
        return [
            line for pair in zip(numbers, stories, strict=True) for line in self._row(session.list, *pair, width, depth)
        ]

    def _last_screen(self, width: int) -> list[Text]:
        session = self.console.session
        self.title("1 Ranked", "ranking…")
        posts = session.workspace.posts.at(session.last_screen)
        return [Text(f"  {one_line(posts[row].text[:width])}") for row in session.last_screen if row in posts]

    def _why_empty(self, shown_list: "ReadingList") -> str:
        session = self.console.session
        if shown_list.listing.story_count:
            return "No story matches. Esc clears the filter, and v changes the view."
        return f"No posts yet. Drop CSV, JSON, xlsx or text files into {one_line(str(session.drop))}"

    def _row(self, shown_list: "ReadingList", number: int, story: "Story | None", width: int, depth: int) -> list[Text]:
        session, palette, listing = self.console.session, self.console.palette, shown_list.listing
        is_current = number == shown_list.current
        mark = marks.SELECTED if number in shown_list.selected else marks.CURSOR if is_current else " "
        lead, below = Text().append(mark, palette["accent"]), Text()
        text = Text("(withdrawn)", palette["quiet"])
        if story:
            survey = listing.survey
            lead.append(f"{survey.story_scores(listing.view.order)[number]:3.0f}")
            lead.append(marks.URGENT if survey.story_urgency[number] >= URGENT else " ", palette["alert"])
            today = story.first_seen and abs((survey.search.newest or 0) - story.first_seen) < DAY
            when = shown(story.first_seen, session.zone, "%H:%M" if today else "%d%b") if story.first_seen else ""
            lead.append(f" {when[:5]:5} {_copies(story.copies):>4} ", palette["quiet"])
            if depth == 1 and width >= _TYPE_COLUMN_FROM:
                lead.append(f"{story.kind or '':10} ", palette["quiet"])
            below.append(f"{'':6}{story.kind or ''}", palette["quiet"])
            text = self._tags(shown_list, story) + self._preview(story)
        parts = wrapped(text, width - lead.cell_len, depth)
        rows = [lead + parts[0], fitted(below, lead.cell_len) + (parts[1] if len(parts) > 1 else Text())][:depth]
        if is_current:
            for row in rows:
                row.style = palette.cursor
                row.spans = [] if palette.colours == 16 else row.spans  # reversed, they would be blocks of colour
        return rows

    def _tags(self, shown_list: "ReadingList", story: "Story") -> Text:
        """Who decided what, and who else is on the story."""
        palette, standing = self.console.palette, shown_list.listing.ledger.standing(story.number)
        tags = Text()
        if standing.disputed:
            tags.append("[disputed]", palette["alert"]).append(" ")
        if standing.verdict:
            said = f"[{marks.VERDICT_WORDS[standing.verdict]} {standing.operator}]"
            tags.append(said, palette[standing.verdict]).append(" ")
        if standing.state != "unverified":
            tags.append(f"[{standing.state}] ", palette["alert"])
        if standing.notes:
            tags.append("[note] ", palette["quiet"])
        for other in self.console.session.pulse.others:
            if other.post_id == story.post.id:
                tags.append(f"({other.operator} here) ", palette["alert"])
        return tags

    def _preview(self, story: "Story") -> Text:
        start, end = body_bounds(story.post.text)
        start, end = start if start < end else 0, min(end, _LONGEST_PREVIEW)
        spans = [
            span._replace(start=span.start - start, end=span.end - start) for span in story.spans if span.end <= end
        ]
        return self.console.palette.labelled(story.post.text[start:end], spans, named=self.console.label_names)


def _copies(count: int) -> str:
    return "" if count == 1 else f"×{count}" if count < 1000 else f"×{min(99, count // 1000)}k"
