"""A widget that shows lines of Rich text, never markup, and repaints only those that changed."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import chop_cells
from rich.text import Text
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from engine.api.basics import one_line
from tui.console.session import Session
from tui.console.ui_state import UiState

_FAR = 1 << 40
# Terminals disagree on the width of joined, tinted and restyled emoji and of piled accents, and then rows overflow.
_UNCERTAIN_WIDTH = re.compile(
    "\u200d(?=[\u2190-\u2bff\U0001f000-\U0001faff])|[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]"
    "|(?<=[\u0300-\u036f]{2})[\u0300-\u036f]+"
)


def step(direction: str, page: int) -> int:
    return {"down": 1, "up": -1, "page_down": page, "page_up": -page, "last": _FAR, "first": -_FAR}[direction]


def without(text: Text, pattern: re.Pattern[str], stand_in: Text | None = None) -> Text:
    """`text` with its styles, less whatever `pattern` finds."""
    if not (edges := [edge for found in pattern.finditer(text.plain) for edge in found.span()]):
        return text
    kept = (stand_in or Text()).join(text.divide(edges)[::2])
    kept.style = text.style
    return kept


def clipped(text: Text, width: int) -> Text:
    """`text` at no more than this width."""
    text, longest = without(text, _UNCERTAIN_WIDTH), 4 * width + 8  # accents take characters but no cells
    text = text[:longest] if len(text) > longest else text.copy()
    text.truncate(max(1, width), overflow="ellipsis")
    return text


def fitted(text: Text, width: int) -> Text:
    """`text` at exactly this width."""
    text = clipped(text, width)
    text.pad_right(max(0, width - text.cell_len))
    return text


def both_ends(left: Text, right: Text, width: int) -> Text:
    right = clipped(right, max(width // 3, width - left.cell_len - 1))
    return Text.assemble(fitted(left, width - right.cell_len - 1), " ", right)


def wrapped(text: Text, width: int, most: int | None = None, indent: int = 0) -> list[Text]:
    """Lines broken at spaces, all but the first indented. With `most`, the last holds all the rest."""
    text = without(text, _UNCERTAIN_WIDTH)
    plain, at = text.plain, 0
    breaks: list[int] = []
    while most is None or len(breaks) < most - 1:
        room = max(2, width - indent * bool(breaks))
        rest = plain[at : at + 2 * room + 2]
        line = next(iter(chop_cells(rest, room)), rest)
        if at + len(line) >= len(plain):
            break
        at += rest.rfind(" ", len(line) // 2, len(line) + 1) + 1 or max(1, len(line))
        breaks.append(at)
    lines = list(text.divide(breaks))
    for number, part in enumerate(lines):
        part.rstrip()
        part.pad_left(indent * bool(number))
    return lines


def dotted(parts: Iterable[Text | str | None], style: str = "") -> Text:
    return Text(" · ", style).join(Text(part, style) if isinstance(part, str) else part for part in parts if part)


class Lines(Widget):
    def __init__(self, name: str, session: Session, ui: UiState) -> None:
        super().__init__(id=name)
        self.session, self.ui, self.palette = session, ui, ui.palette
        self._lines: Sequence[Text] = []
        self._titles = ("", "")
        self._strips: LRUCache[object, Strip] = LRUCache(400)  # scrolling moves lines, and changes few

    def lines(self, width: int, height: int) -> Sequence[Text]:
        """What to show. This only reads the session, since it may be called at any time or not at all."""
        raise NotImplementedError

    def title(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            self.border_title, self.border_subtitle = Content(one_line(title)), Content(one_line(subtitle))

    def drawn(self, width: int, height: int) -> Sequence[Text]:
        """The lines, or why there are none: a bug in one widget must not close the console."""
        try:
            return self.lines(width, height)[:height]
        except Exception as error:
            return wrapped(Text(self.session.faults.explain(error), self.palette["alert"]), width, height)

    def draw(self) -> None:
        width, height = self.content_size
        if not (self.display and width > 0 and height > 0):
            return
        before, self._lines = self._lines, self.drawn(width, height)
        for row in range(max(len(before), len(self._lines))):
            old, new = before[row : row + 1], self._lines[row : row + 1]
            if old != new or old[0].style != new[0].style:
                self.refresh(Region(0, row, width, 1))

    def on_resize(self) -> None:
        self.draw()

    def on_show(self) -> None:
        self.draw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        width, line = self.content_size.width, self._lines[y] if y < len(self._lines) else Text()
        key = line.plain, line.style, tuple(line.spans), width
        if (strip := self._strips.get(key)) is None:
            line = fitted(line, width)
            line.stylize_before(line.style)
            strip = Strip(line.render(self.app.console)).apply_style(self.rich_style).adjust_cell_length(width)
            self._strips[key] = strip
        return strip


class Pane(Lines):
    """One of the parts of the main screen that the keys can move in."""

    @property
    def is_active(self) -> bool:
        return self.ui.pane == self.id

    def move(self, direction: str) -> None:
        raise NotImplementedError
