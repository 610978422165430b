"""Pane 2: the seed's neighbours, hours side by side."""

import asyncio
from bisect import bisect_right
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from engine.api.basics import DAY, HOUR, NEIGHBOURS, Hour, Neighbour, shown, span
from tui import marks
from tui.charts import sparkline
from tui.console.background import in_background
from tui.console.panes.lines import Pane, fitted, step, wrapped
from tui.console.session import Session
from tui.console.ui_state import UiState

if TYPE_CHECKING:
    from engine.api.triage import Listing, SeedDrift

_LABEL = 7
_NUMBERS_FROM = 60
_TOO_FEW = "Too few posts hold the seed to find its neighbours."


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
    def neighbour(self) -> Neighbour | None:
        listed = self.hour.neighbours if self.hour else ()
        return listed[min(self.row, len(listed) - 1)] if listed else None

    def move(self, direction: str) -> None:
        listed = len(self.hour.neighbours) if self.hour else 0
        self.row = max(0, min(min(self.row, listed - 1) + step(direction, 10), listed - 1))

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
        basis = self.loaded, self.row, self.is_active, session.view.zone, width, height
        if basis != self._built[0]:
            self._built = basis, self._table(self.loaded, self.hour, width, height)
        return self._built[1]

    def _table(self, loaded: LoadedHours, chosen_hour: Hour, width: int, height: int) -> list[Text]:
        session, palette = self.session, self.palette
        hours, chosen = loaded.hours, loaded.chosen - loaded.first
        bucket = loaded.drift.bucket
        day = shown(chosen_hour.start, session.zone, "%d %b %Y %Z" if width >= 40 else "%d %b %Z")
        length = span(bucket) if width >= 40 or bucket != HOUR else ""
        self.title(" · ".join(filter(None, ["2 Drift", day, length])), "+new ↑rising ↓falling")

        with_numbers = width >= _NUMBERS_FROM
        count = max(1, width // (19 if with_numbers else 12))
        first = max(0, min(chosen - count // 2, len(hours) - count))
        room = max(1, height - 3)
        self._top = max(0, min(self._top, self.row, NEIGHBOURS - room), self.row - room + 1)
        columns = [
            [
                fitted(cell, width // count - 1).append(" ")
                for cell in self._column(hour, width // count - 1, with_numbers)
            ]
            for hour in hours[first : first + count]
        ]
        rows = [Text().join(cells) for cells in zip(*columns, strict=True)]
        wide = max(1, min(3, (width - _LABEL) // len(hours)))
        sparks = [
            Text.assemble((f"{name:{_LABEL}}{sparkline(values, wide)}", palette["quiet"]))
            for name, values in (("posts", [h.posts or None for h in hours]), ("change", [h.change for h in hours]))
        ]
        for spark in sparks:
            at = _LABEL + chosen * wide
            spark.stylize("dim" if palette.plain else "", _LABEL)
            spark.stylize(f"{palette['accent']} not dim", at, at + wide)
        if not any(hour.neighbours for hour in hours):
            rows[1:] = [Text()] * self._top + wrapped(Text(_TOO_FEW, palette["quiet"]), width)
        return [*sparks, rows[0], *rows[1 + self._top :]]

    def _column(self, hour: Hour, width: int, with_numbers: bool) -> list[Text]:
        palette = self.palette
        is_chosen, daily = hour is self.hour, self.loaded and self.loaded.drift.bucket >= DAY
        state = " thin" if hour.thin and hour.posts else ""
        heading = shown(hour.start, self.session.zone, "%d %b" if daily else "%H:%M") + state
        cells = [Text.assemble((heading, f"{palette['accent']} reverse" if is_chosen else "bold"))]
        for neighbour in hour.neighbours:
            style = {"new": palette["alert"], "rising": palette["accent"], "falling": palette["quiet"]}.get(
                neighbour.trend
            )
            cell = Text.assemble((marks.TRENDS[neighbour.trend] + neighbour.word, style or ""))
            if with_numbers:
                cell = fitted(cell, min(width - 6, 14)).append(
                    f" {min(neighbour.similarity, 0.99):.2f}".replace("0.", "."), palette["quiet"]
                )
            if is_chosen and neighbour is self.neighbour and self.is_active:
                cell.stylize("reverse")
            cells.append(cell)
        if not hour.neighbours:
            cells += [Text()] * self._top + [Text(" too few" if hour.posts else " (gap)", palette["quiet"])]
        return (cells + [Text()] * NEIGHBOURS)[: NEIGHBOURS + 1]
