"""Pane 1: the ranked stories. Only the rows on screen are ever built, so any length scrolls alike."""

from typing import TYPE_CHECKING

from rich.text import Text

from engine.clock import DAY, shown
from engine.post import EDITED
from engine.text.safety import one_line
from engine.triage.view import URGENT
from tui import marks
from tui.console.panes.lines import Lines, fitted, step, wrapped
from tui.console.panes.story import preview

if TYPE_CHECKING:
    from engine.triage.reading_list import ReadingList
    from engine.triage.stories import Story

_TWO_LINES_FROM = 20
_TYPE_COLUMN_FROM = 100


class RankedPane(Lines):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._built: dict[object, list[Text]] = {}
        """The rows on screen, so that a move builds only those that it changes."""
        self._built_for: object = None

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
        listing = session.list.listing
        numbers = session.list.page(session.rows)
        stories = listing.stories(numbers)
        session.on_screen = [story for story in stories if story]
        self._entitle(session.list)
        if not numbers:
            return [Text(), *wrapped(Text(self._why_empty(session.list), self.console.palette["quiet"]), width)]
        shown_list, others = session.list, [(other.operator, other.post_id) for other in session.health.others]
        basis = session.looks, listing.ledger.version, session.view, self.console.label_names, others, width, depth
        built, self._built = self._built if basis == self._built_for else {}, {}
        self._built_for = basis
        for number, story in zip(numbers, stories, strict=True):
            marked = number, number == shown_list.current, number in shown_list.unseen, number in shown_list.selected
            self._built[marked] = built.get(marked) or self._row(shown_list, number, story, width, depth)
        return [line for row in self._built.values() for line in row]

    def _entitle(self, shown_list: "ReadingList") -> None:
        session, listing, view = self.console.session, shown_list.listing, shown_list.listing.view
        listed, hidden = len(shown_list.order), listing.story_count - len(listing.order)
        title = [
            "1 Ranked",
            shown_list.unseen and f"{marks.UNSEEN} {len(shown_list.unseen):,} unseen above (N)",
            view.queue != "all" and marks.VERDICT_WORDS.get(view.queue, view.queue),
            "urgent first" if view.order == "urgency" else view.method != "auto" and view.method,
            view.filter and f"/{view.filter}",
        ]
        subtitle = [
            shown_list.selected and f"{len(shown_list.selected):,} selected",
            "ranking…" if view != session.view else listed and f"{shown_list.cursor + 1:,} of {listed:,}",
            hidden and f"{hidden:,} hidden",
            session.period and shown(session.period[1], session.zone, "times in %Z"),
        ]
        self.title(*(" · ".join(str(part) for part in parts if part) for parts in (title, subtitle)))

    def _last_screen(self, width: int) -> list[Text]:
        session = self.console.session
        self.title("1 Ranked", "ranking…")
        posts = session.workspace.posts.at(session.last_screen)
        return [Text(f"  {one_line(posts[row].text[:width])}") for row in session.last_screen if row in posts]

    def _why_empty(self, shown_list: "ReadingList") -> str:
        from engine.triage.filter_syntax import parse_filter

        session = self.console.session
        if shown_list.listing.story_count:
            if "type:" in session.view.filter and not shown_list.listing.snapshot.encodings:
                return "Types come from the encoder, which has read no post yet. Esc lists them all again."
            phrases = [term.value for group in parse_filter(session.view.filter) for term in group if not term.name]
            if phrase := next((phrase for phrase in phrases if " " in phrase or "," in phrase), None):
                return (
                    f"No story matches. “{phrase}” was looked for as one phrase: for either word, put OR between them."
                )
            return "No story matches. Esc lists them all again."
        if session.health.totals.posts:
            return "Reading the first posts…"
        return f"No posts yet. Drop CSV, JSON, xlsx or text files into {one_line(str(session.drop))}"

    def _when(self, moment: int | None) -> str:
        """One layout for the whole list: the shortest that tells its days apart."""
        session = self.console.session
        if not session.period:
            return ""
        (first, last), zone = session.period, session.zone
        one_day = shown(first, zone, "%F") == shown(last, zone, "%F")
        layout, width = ("%H:%M", 5) if one_day else ("%a %H:%M", 9) if last - first < 6 * DAY else ("%d %b %H:%M", 12)
        when = "–" if moment is None else shown(moment, zone, layout if first - DAY <= moment <= last + DAY else "%Y")
        return f"{when:{width}.{width}} "

    def _row(self, shown_list: "ReadingList", number: int, story: "Story | None", width: int, depth: int) -> list[Text]:
        palette, listing = self.console.palette, shown_list.listing
        is_current = number == shown_list.current
        mark = marks.CURSOR if is_current else marks.UNSEEN if number in shown_list.unseen else " "
        lead, below = (
            Text().append(marks.SELECTED if number in shown_list.selected else mark, palette["accent"]),
            Text(),
        )
        text = Text("(changed or withdrawn: r catches up)", palette["quiet"])
        if story:
            survey, copies, kind = listing.survey, _copies(story.copies), f"{story.kind or '':10} "
            lead.append(f"{int(survey.story_scores(listing.view.order)[number]):3}")
            lead.append(marks.URGENT if survey.story_urgency[number] >= URGENT else " ", palette["alert"])
            lead.append(marks.GUESSED if story.post.time_guess else " ", palette["quiet"])
            when = self._when(story.first_seen)
            if depth > 1:
                lead.append(f"{when:{len(kind)}}", palette["quiet"])
                below.append(f" {copies:>4} {kind}", palette["quiet"])
            else:
                lead.append(f"{when}{copies:>4} {kind if width >= _TYPE_COLUMN_FROM else ''}", palette["quiet"])
            text = self._tags(shown_list, story) + preview(self.console, story, tagged=True)
        parts = wrapped(text, width - lead.cell_len, depth)
        rows = [lead + parts[0], fitted(below, lead.cell_len) + (parts[1] if len(parts) > 1 else Text())][:depth]
        return [self.console.palette.under_cursor(row) for row in rows] if is_current else rows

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
        if standing.lapsed:
            was = marks.VERDICT_WORDS.get(standing.lapsed[0].value, standing.lapsed[0].value)
            tags.append(f"[changed, was {was}] ", palette["alert"])
        elif story.post.changed == EDITED:
            tags.append("[edited] ", palette["quiet"])
        if story.post.deleted:
            tags.append("[deleted] ", palette["alert"])
        if standing.notes:
            tags.append("[note] ", palette["quiet"])
        for other in self.console.session.health.others:
            if other.post_id == story.post.id:
                tags.append(f"({other.operator} here) ", palette["alert"])
        return tags


def _copies(count: int) -> str:
    return "" if count == 1 else f"×{count}" if count < 1000 else f"×{min(99, count // 1000)}k"
