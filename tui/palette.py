"""Every colour. Labels use Okabe-Ito hues, made for colour-blind readers. Two that share a hue differ in style."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from rich.console import Console
from rich.text import Text

from engine.api.basics import LABELS, Span

# A true colour, one of the sixteen, and the typeface.
_STYLES = {
    "danger": ("#ff7b33", "bright_red", "bold"),
    "risk": ("#f0e442", "bright_yellow", ""),
    "fact": ("#ff7b33", "bright_red", "underline"),
    "resource": ("#2cc79a", "bright_green", "bold"),
    "objective": ("#2cc79a", "bright_green", "underline"),
    "organization": ("#e08fbd", "bright_magenta", "bold underline"),
    "people": ("#e08fbd", "bright_magenta", ""),
    "place": ("#56b4e9", "bright_cyan", "bold"),
    "time": ("#56b4e9", "bright_cyan", "italic"),
    "weapon": ("#f0e442", "bright_yellow", "bold underline"),
    "accent": ("#56b4e9", "bright_cyan", "bold"),
    "alert": ("#f0e442", "bright_yellow", "bold"),
    "plain": ("#dde3ea", "default", ""),
    "quiet": ("#8b98a8", "default", ""),
    "keep": ("#56b4e9", "bright_cyan", "bold"),
    "escalate": ("#ff7b33", "bright_red", "bold reverse"),
    "later": ("#f0e442", "bright_yellow", ""),
    "dismiss": ("#8b98a8", "default", "dim"),
}
_SHORT_NAMES = {"resource": "res", "objective": "obj", "organization": "org"}
ACCENT = _STYLES["accent"][0]
BACKGROUND, SURFACE, FOREGROUND, BORDER, CURSOR = "#11161d", "#1d2631", "#dde3ea", "#3d4b5c", "#2a3f57"


@dataclass(frozen=True)
class Palette:
    colours: int
    """0, 16, or 256 for that many and more."""

    @staticmethod
    @cache
    def of_terminal() -> "Palette":
        if os.environ.get("NO_COLOR"):
            return Palette(0)
        return Palette(256 if Console(force_terminal=True).color_system in ("256", "truecolor") else 16)

    @property
    def plain(self) -> bool:
        """Whether colour alone is too little to tell ten labels apart."""
        return self.colours < 256

    def under_cursor(self, line: Text) -> Text:
        spans = [] if self.colours == 16 else line.spans  # reversed, they would be blocks of colour
        return Text(line.plain, "reverse" if self.plain else f"on {CURSOR}", spans=spans)

    def __getitem__(self, role: str) -> str:
        true_colour, named, typeface = _STYLES[role]
        return f"{ {0: 'default', 16: named}.get(self.colours, true_colour) } {typeface}".strip()

    def labelled(self, text: str, spans: Sequence[Span], *, named: bool) -> Text:
        """A post on one line with its labels marked, each followed by its name if `named`."""
        flat, shown, at = text.replace("\n", " "), Text(), 0
        for start, end, label in spans:
            shown.append(flat[at:start]).append(flat[start:end], self[label])
            if named:
                shown.append(f"/{_SHORT_NAMES.get(label, label)}", f"{self['quiet']} dim")
            at = end
        return shown.append(flat[at:])

    def legend(self) -> Text:
        return Text(" ").join(Text(label, self[label]) for label in LABELS)
