"""Pages that lead from words to posts: a drift word, the topics, and the top entities."""

from bisect import bisect_left
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from rich.text import Text

from engine.clock import iso, shown
from engine.drift.hours import Hour, Neighbour
from engine.drift.neighbours import WINDOW, Drift
from engine.errors import WatchfloorError
from engine.relevance.settings import COS_45
from engine.triage.filter_syntax import term
from tui.charts import sparkline
from tui.console.pages.page import Line, Page
from tui.console.panes.story import preview

if TYPE_CHECKING:
    from tui.console.app import Console

_TOPIC_WORDS = 10


class DriftWordPage(Page):
    hints = "Enter list-these-posts  a add-to-seed"

    def __init__(self, console: "Console", drift: Drift, hour: Hour, neighbour: Neighbour) -> None:
        super().__init__(console)
        self._drift, self._hour, self._neighbour = drift, hour, neighbour
        self.title = f"{neighbour.word} · {shown(hour.start, self.session.zone)}"
        self.keys = {"a": partial(console.actions.add_to_seed, neighbour.word)}

    def build(self, width: int) -> list[Line]:
        timeline, zone, reach = self._drift.timeline, self.session.zone, min(width, 96)
        at = bisect_left(timeline.starts, self._hour.start)
        first = max(0, min(at - reach // 2, len(timeline.starts) - reach))
        starts = timeline.starts[first : first + reach]
        history = self._drift.history(self._neighbour.term, starts)
        wide = max(1, min(3, width // len(starts)))
        period = f"{shown(starts[0], zone)} to {shown(starts[-1], zone)}"
        lines = [
            *self.prose(f"Similarity to the seed, {period}", width),
            Line(Text(sparkline([value or None for value in history], wide), self.palette["accent"])),
            Line(Text(f"{' ' * (at - first) * wide}^")),
            Line(Text(f"{self._neighbour.similarity:.2f} here, {max(history):.2f} at its peak")),
            Line(Text()),
        ]
        end = timeline.shifted(self._hour.start, 1)
        for back in (1, WINDOW):  # a word may be listed for what was said just before
            since = iso(timeline.shifted(end, -back)) or ""
            terms = f"{term('seed', self._neighbour.word)} is:seeded since:{since[:16]}Z until:{(iso(end) or '')[:16]}Z"
            numbers = self.listing.survey.ordered("relevance", self.listing.matching(terms))
            if len(numbers):
                break
        when = "in this hour" if back == 1 else "in the hours before; none in this one"
        lines.append(Line(Text(f"{len(numbers):,} stories with the seed and this word {when}", "bold")))
        for story in filter(None, self.listing.stories(numbers[:200].tolist())):
            lines.append(
                Line(preview(self.console, story), partial(self.console.actions.list_posts, terms, story.number))
            )
        return lines


class TopicsPage(Page):
    title, hints = "Topics", "Enter list-its-posts  t threshold"

    def __init__(self, console: "Console") -> None:
        super().__init__(console)
        self._threshold = COS_45
        question = "Join words whose cosine is at least (0 to 1)"
        self.keys = {"t": lambda: console.prompt.ask(question, self._set_threshold, f"{self._threshold:.3f}")}

    async def _set_threshold(self, answer: str) -> None:
        try:
            threshold = float(answer)
        except ValueError:
            threshold = 0
        if not 0 < threshold < 1:
            raise WatchfloorError("The threshold is a number between 0 and 1.")
        self._threshold = threshold
        await self.console.sheet.rebuild()

    def build(self, width: int) -> list[Line]:
        from engine.drift.topics import find_topics

        snapshot = self.listing.snapshot
        topics = find_topics(snapshot.corpus, snapshot.word_vectors, self._threshold)
        lines = self.prose(topics.note, width) if topics.note else []
        for number, words in enumerate(topics.communities, 1):
            text = Text.assemble((f"{number:3} ", self.palette["quiet"]), (" ".join(words[:3]), "bold"), " ")
            terms = term("topic", " ".join(words[:_TOPIC_WORDS]))
            lines.append(Line(text.append(" ".join(words[3:40])), partial(self.console.actions.list_posts, terms)))
        return lines


class EntitiesPage(Page):
    title, hints = "Top places, dangers and needs", "Enter list-their-posts"
    _HEADINGS = {"place": "Places", "danger": "Dangers", "resource": "Needs", "fact": "Harm"}

    def build(self, width: int) -> list[Line]:
        listing, most = self.listing, max(5, (self.console.size.height - 9) // 3 - 1)
        tops = listing.entities.top(list(self._HEADINGS), listing.chosen, listing.survey.relevance, most)
        window = f"that match {listing.view.filter}" if listing.view.filter else "listed. t sets a time window"
        lines = self.prose(
            f"Counts of stories, on topic or not, among the {np.count_nonzero(listing.chosen):,} {window}.", width
        )
        for (label, heading), top in zip(self._HEADINGS.items(), tops, strict=True):
            lines.append(Line(Text(heading if top else f"{heading}: none found", "bold")))
            for name, count in top:
                bar = "▇" * max(1, 20 * count // top[0][1])
                text = Text.assemble(f"{count:7,} ", (f"{bar:21}", self.palette["quiet"]), (name, self.palette[label]))
                terms = f"{listing.view.filter} {term(label, name)}".strip()
                lines.append(Line(text, partial(self.console.actions.list_posts, terms)))
        return lines
