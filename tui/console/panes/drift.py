"""Pane 2: what people began to say in each hour, side by side, and on one line what they say all along."""

import asyncio
from bisect import bisect_right
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from engine.api.basics import DAY, HOUR, NEIGHBOURS, Hour, shown, span
from tui import marks
from tui.charts import sparkline
from tui.console.background import in_background
from tui.console.panes.lines import Pane, clipped, fitted, step, wrapped
from tui.console.panes.paper_words import PaperWords
from tui.console.session import Session
from tui.console.ui_state import UiState

if TYPE_CHECKING:
    from engine.api.triage import Listing, SeedDrift

_LABEL = 7
_NUMBERS_FROM = 45
_CHARTS_FROM = 10
_USUAL = "usual: "
_TOO_FEW = "Too few posts hold the seed to tell what is said with it."


class Word(NamedTuple):
    word: str
    term: str
    trend: str = "steady"
    texts: int = 0
    """How many of the hour's posts use it, where that is shown."""


@dataclass(frozen=True, eq=False)
class LoadedHours:
    """The part of the timeline that the pane can show without more work."""

    drift: "SeedDrift"
    first: int
    hours: list[Hour]
    chosen: int
    """A position in the whole timeline."""
    surging: list[str]


class DriftPane(Pane):
    def __init__(self, name: str, session: Session, ui: UiState) -> None:
        super().__init__(name, session, ui)
        self.loaded: LoadedHours | None = None
        self.row = 0
        """Counts down the chosen hour's column, and then along the usual words."""
        self.paper = PaperWords(session)
        self.shows_paper = False
        self._top = 0
        self._built: tuple[object, list[Text]] = None, []
        self._pinned: int | None = None
        """The chosen bucket's start, or None to follow the latest."""
        self._computed_for: object = None
        self._wanted, self._computing = asyncio.Event(), asyncio.Lock()

    @property
    def hour(self) -> Hour | None:
        return self.loaded.hours[self.loaded.chosen - self.loaded.first] if self.loaded else None

    @property
    def word(self) -> Word | None:
        listed = self._choices()
        return listed[min(self.row, len(listed) - 1)] if listed else None

    def _words(self, hour: Hour) -> list[Word]:
        if self.shows_paper:
            return [Word(n.word, n.term) for n in self.paper.of(hour) or ()]
        return [Word(rise.word, rise.term, rise.trend, rise.texts) for rise in hour.risen]

    def _usual(self, hour: Hour) -> list[Word]:
        return [] if self.shows_paper else [Word(n.word, n.term) for n in hour.standing]

    def _choices(self) -> list[Word]:
        return self._words(self.hour) + self._usual(self.hour) if self.hour else []

    def move(self, direction: str) -> None:
        listed = len(self._choices())
        self.row = max(0, min(min(self.row, listed - 1) + step(direction, 10), listed - 1))

    def toggle_paper(self) -> None:
        self.shows_paper, self.row = not self.shows_paper, 0
        self.paper.stop()

    async def shift(self, buckets: int) -> None:
        """Choose an earlier or a later bucket. Past the last, follow the stream again."""
        await self.compute()
        if self.loaded:
            starts, chosen = self.loaded.drift.starts, self.loaded.chosen
            following = buckets > 0 and chosen == len(starts) - 1 == self.loaded.drift.latest_telling()
            self._pinned = None if following else starts[max(0, min(chosen + buckets, len(starts) - 1))]
            await self.compute()

    async def keep_current(self) -> None:
        while await self._wanted.wait():
            self._wanted.clear()
            await self.compute()
            self.session.on_change()

    def check(self) -> None:
        """Load the hours again if they are out of date, even while the pane is hidden: the status line shows surges."""
        if self._needed() != self._computed_for:
            self._wanted.set()
        if self.shows_paper and self.loaded:
            hours = self._side_by_side(self.loaded, self.content_size.width)
            self.paper.ask(self.loaded.drift, sorted(hours, key=lambda hour: hour is not self.hour))

    def _side_by_side(self, loaded: LoadedHours, width: int) -> list[Hour]:
        count = max(1, width // (15 if width >= _NUMBERS_FROM else 12))
        first = max(0, min(loaded.chosen - loaded.first - count // 2, len(loaded.hours) - count))
        return loaded.hours[first : first + count]

    def _needed(self) -> object:
        shown_list = self.session.list
        if shown_list is None:
            return None
        view, summary = shown_list.listing.view, shown_list.listing.summary
        return summary.epoch, summary.changes, view.seed, view.bucket, view.zone, self._pinned, self._hours_that_fit()

    def _hours_that_fit(self) -> int:
        return max(8, min(96, (self.content_size.width or self.ui.size().width) - _LABEL))

    async def compute(self) -> None:
        session = self.session
        async with self._computing:
            if session.list and (needed := self._needed()) != self._computed_for:
                try:
                    self.loaded = await in_background(
                        partial(self._load_hours, session.list.listing, self._hours_that_fit())
                    )
                except Exception as error:
                    await session.recover(error)
                self._computed_for = needed

    def _load_hours(self, listing: "Listing", count: int) -> LoadedHours | None:
        drift = self.session.triage.drift(listing)
        starts = drift.starts
        if not starts or not listing.view.seed:
            return None
        chosen = drift.latest_telling() if self._pinned is None else max(0, bisect_right(starts, self._pinned) - 1)
        first = max(0, min(chosen - count // 2, len(starts) - count))
        surging = [n.word for start in starts[:-3:-1] for n in drift.hour(start).neighbours if n.surging]
        hours = [drift.hour(start) for start in starts[first : first + count]]
        return LoadedHours(drift, first, hours, chosen, list(dict.fromkeys(surging)))

    def lines(self, width: int, height: int) -> list[Text]:
        session, palette = self.session, self.palette
        self.check()
        if not (self.loaded and self.hour):
            self.title("2 Drift")
            self._built = None, []
            missing = "a seed (press s)" if not session.view.seed else "posts with dates"
            ranking = session.list is None or session.list.listing.view != session.view
            waiting = ranking or self._needed() != self._computed_for
            return wrapped(Text("Counting…" if waiting else f"Drift needs {missing}.", palette["quiet"]), width)
        trained = self.shows_paper and [self.paper.of(hour) for hour in self._side_by_side(self.loaded, width)]
        basis = self.loaded, trained, self.row, self.is_active, session.view.zone, width, height
        if basis != self._built[0]:
            self._built = basis, self._table(self.loaded, self.hour, width, height)
        return self._built[1]

    def _table(self, loaded: LoadedHours, chosen: Hour, width: int, height: int) -> list[Text]:
        self._set_title(loaded, chosen, width)
        charts = self._charts(loaded, width) if height >= _CHARTS_FROM else []
        room = max(1, height - len(charts) - 2)
        row = min(self.row, max(0, len(self._words(chosen)) - 1))
        self._top = max(0, min(self._top, row, len(self._words(chosen)) - room), row - room + 1)
        hours = self._side_by_side(loaded, width)
        each = min(24, (width + 1) // len(hours))
        columns = [self._column(hour, each - 1, with_numbers=width >= _NUMBERS_FROM) for hour in hours]
        rows = [Text(" ").join(fitted(cell, each - 1) for cell in cells) for cells in zip(*columns, strict=True)]
        if not any(hour.neighbours for hour in loaded.hours):
            rows[1:] = wrapped(Text(_TOO_FEW, self.palette["quiet"]), width)
        return [*charts, *(rows + [Text()] * room)[: room + 1], self._last_line(chosen, width)]

    def _set_title(self, loaded: LoadedHours, chosen: Hour, width: int) -> None:
        bucket = loaded.drift.bucket
        day = shown(chosen.start, self.session.zone, "%d %b %Y %Z" if width >= 40 else "%d %b %Z")
        length = span(bucket) if width >= 40 or bucket != HOUR else ""
        if self.shows_paper:
            self.title(f"2 Drift · paper's Word2Vec · {day}", "M goes back")
        else:
            key = "+new ↑rising" + ", and in how many posts" * (width >= _NUMBERS_FROM)
            self.title(" · ".join(filter(None, ["2 Drift", day, length])), key)

    def _charts(self, loaded: LoadedHours, width: int) -> list[Text]:
        palette, hours = self.palette, loaded.hours
        wide = max(1, min(3, (width - _LABEL) // len(hours)))
        sparks = [
            Text.assemble((f"{name:{_LABEL}}{sparkline(values, wide)}", palette["quiet"]))
            for name, values in (("posts", [h.posts or None for h in hours]), ("change", [h.change for h in hours]))
        ]
        for spark in sparks:
            at = _LABEL + (loaded.chosen - loaded.first) * wide
            spark.stylize("dim" if palette.plain else "", _LABEL)
            spark.stylize(f"{palette['accent']} not dim", at, at + wide)
        return sparks

    def _last_line(self, hour: Hour, width: int) -> Text:
        quiet, usual, word = self.palette["quiet"], self._usual(hour), self.word
        if self.shows_paper:
            return Text("Closest to the seed first", quiet)
        if not usual:
            return Text()
        cells = [Text(each.word, "reverse" if each == word and self.is_active else "") for each in usual]
        at, first = usual.index(word) if word in usual and self.is_active else 0, 0
        while first < at and sum(cell.cell_len + 2 for cell in cells[first : at + 1]) > width - len(_USUAL):
            first += 1
        return Text.assemble((_USUAL, quiet), Text(", ").join(cells[first:]))

    def _column(self, hour: Hour, width: int, *, with_numbers: bool) -> list[Text]:
        """The heading, and then the words. Only the chosen hour scrolls, so the others keep their first words."""
        palette, words = self.palette, self._words(hour)
        is_chosen, daily = hour is self.hour, self.loaded and self.loaded.drift.bucket >= DAY
        heading = shown(hour.start, self.session.zone, "%d %b" if daily else "%H:%M")
        cells = [Text.assemble((heading, f"{palette['accent']} reverse" if is_chosen else "bold"))]
        if hour.thin and hour.seed_texts and width >= 13:
            cells[0].append(f" {hour.seed_texts} post{'s' * (hour.seed_texts > 1)}", palette["quiet"])
        chosen = self.word if is_chosen and self.is_active else None
        for word in words[self._top * is_chosen :]:
            style = {"new": palette["alert"], "rising": palette["accent"]}.get(word.trend, "")
            cell = Text.assemble((marks.TRENDS[word.trend] + word.word, style))
            if with_numbers and word.texts:
                count = f" {word.texts:,}"
                cell = clipped(cell, width - len(count)).append(count, palette["quiet"])
            if word == chosen:
                cell.stylize("reverse")
            cells.append(cell)
        if not words:
            cells.append(Text(self._why_empty(hour), palette["quiet"]))
        return (cells + [Text()] * NEIGHBOURS)[: NEIGHBOURS + 1]

    def _why_empty(self, hour: Hour) -> str:
        if not hour.posts:
            return "no posts"
        if self.shows_paper and self.paper.of(hour) is None:
            return "working…"
        return "few posts" if hour.thin or self.shows_paper else "nothing new"
