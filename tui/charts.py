"""Charts made of characters."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

if TYPE_CHECKING:
    import numpy as np

_BLOCKS = "▁▂▃▄▅▆▇█"
_CURVES = (("#", "bold yellow"), ("o", "bright_blue"), ("+", "cyan"), ("x", "magenta"), ("*", "white"))


def sparkline(values: Sequence[float | None], wide: int = 1) -> str:
    """A block for each value, and a dot for a gap."""
    top = max((value for value in values if value), default=1)
    return "".join(("·" if value is None else _BLOCKS[min(7, int(8 * value / top))]) * wide for value in values)


def roc_plot(curves: Mapping[str, tuple["np.ndarray", "np.ndarray"]], width: int = 60, height: int = 16) -> Text:
    import numpy as np

    cells = [[(" ", "")] * width for _ in range(height)]
    chance = (np.array([0, 1]), np.array([0, 1])), ("·", "dim")
    for (false_rate, true_rate), pen in reversed([*zip(curves.values(), _CURVES, strict=False), chance]):
        heights = np.interp(np.linspace(0, 1, width), false_rate, true_rate)
        for column, value in enumerate(heights):
            cells[round((1 - value) * (height - 1))][column] = pen
    plot = Text("\nshare of the relevant posts found\n")
    for row, line in enumerate(cells):
        plot.append(f"{1 - row / (height - 1):4.1f} ┤" if row % 3 == 0 else "     │")
        plot.append_tokens([*line, ("\n", "")])
    plot.append(f"     └{'─' * width}\n      0{'share of the other posts let through':^{width - 2}}1\n\n      ")
    return plot.append_tokens(
        (f"{mark} {name}   ", style) for name, (mark, style) in zip(curves, _CURVES, strict=False)
    )
