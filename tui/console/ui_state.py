"""How the screen is arranged. Keys change it, and whatever draws only reads it."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.geometry import Size

from tui.palette import Palette

_WIDE_FROM, _TALL_FROM = 120, 32
_THREE_PANES_FROM = Size(76, 20)


@dataclass
class UiState:
    palette: Palette
    size: Callable[[], Size]
    """Gives the terminal's size."""
    label_names: bool
    """Whether each label's name follows the words that have it."""
    pane: str = "ranked"
    """The name of the pane that the keys move in."""
    zoomed: bool = False
    keys_waiting: bool = False
    """Whether one key has taken so long that Esc or Ctrl+C may break in."""
    quitting: bool = False

    @property
    def wide(self) -> bool:
        return self.size().width >= _WIDE_FROM

    @property
    def tall(self) -> bool:
        return self.size().height >= _TALL_FROM

    @property
    def one_pane(self) -> bool:
        """A small terminal gets one usable pane at a time, not three cramped ones."""
        width, height = self.size()
        return self.zoomed or width < _THREE_PANES_FROM.width or height < _THREE_PANES_FROM.height
