"""What every page has, and the sheet that shows the topmost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rich.text import Text

from tui.console.panes.lines import Lines, step, wrapped

if TYPE_CHECKING:
    from engine.triage.desk import Listing
    from tui.console.app import Console


@dataclass(frozen=True)
class Line:
    text: Text
    opens: Callable[[], object] | None = None
    """What Enter does here."""
    item: Any = None


class Page:
    title = ""
    hints = ""
    live = False
    """Whether it is built again when the workspace changes."""
    shows_story = False
    """Whether the verdict keys act from it."""

    def __init__(self, console: "Console") -> None:
        self.console, self.session, self.palette = console, console.session, console.palette
        self.lines: Sequence[Line] = []
        self.cursor = self.top = 0
        self.keys: dict[str, Callable[[], object]] = {}

    @property
    def listing(self) -> "Listing":
        return self.session.listing

    @property
    def line(self) -> Line | None:
        return self.lines[min(self.cursor, len(self.lines) - 1)] if self.lines else None

    def build(self, width: int) -> Sequence[Line]:
        """Runs off the screen's thread, so it may take its time."""
        raise NotImplementedError

    def prose(self, text: str | Text, width: int, ink: str = "quiet") -> list[Line]:
        return [Line(line) for line in wrapped(Text(text, self.palette[ink]) if isinstance(text, str) else text, width)]


class Sheet(Lines):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.pages: list[Page] = []
        self._built_for: object = None

    @property
    def page(self) -> Page | None:
        return self.pages[-1] if self.pages else None

    async def open(self, page: Page) -> None:
        await self._build(page)
        room = self.app.size.height - 5
        page.cursor = next((n for n in range(min(room, len(page.lines))) if page.lines[n].opens), 0)
        self.pages.append(page)

    async def rebuild(self) -> None:
        if self.page:
            await self._build(self.page)
            self.console.redraw()

    async def _build(self, page: Page) -> None:
        self._built_for, width = self._basis(page), max(20, self.app.size.width - 4)
        page.lines = await self.console.session.at_desk(lambda: page.build(width))

    def _basis(self, page: Page) -> object:
        session = self.console.session
        changing = id(session.list and session.list.listing), session.pulse, session.watches
        return page, self.app.size.width, changing if page.live else None

    def _has_choices(self, page: Page) -> bool:
        return not isinstance(page.lines, list) or any(line.opens for line in page.lines)

    def move(self, direction: str) -> None:
        if not (page := self.page):
            return
        room = self.app.size.height - 5
        if self._has_choices(page):
            page.cursor = max(0, min(page.cursor + step(direction, room), len(page.lines) - 1))
        else:
            page.cursor = page.top = max(
                0, min(page.top + step(direction, room), len(page.lines) - self.content_size.height)
            )

    def lines(self, width: int, height: int) -> list[Text]:
        if not (page := self.page):
            return []
        if (basis := self._basis(page)) != self._built_for:
            self._built_for = basis
            self.run_worker(self.console.attempt(self.rebuild))
        page.cursor = max(0, min(page.cursor, len(page.lines) - 1))
        page.top = max(min(page.top, page.cursor), page.cursor - height + 1)
        last = min(page.top + height, len(page.lines))
        self.title(page.title, f"{page.top + 1:,}–{last:,} of {len(page.lines):,}" if len(page.lines) > height else "")
        rows = [page.lines[n].text for n in range(page.top, last)]
        if rows and self._has_choices(page):
            current = rows[page.cursor - page.top]
            spans = [] if self.console.palette.colours == 16 else current.spans
            rows[page.cursor - page.top] = Text(current.plain, self.console.palette.cursor, spans=spans)
        return rows
