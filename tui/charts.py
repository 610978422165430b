"""Charts made of characters."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from rich.text import Text

_BLOCKS = "▁▂▃▄▅▆▇█"
_CURVES = (("#", "bold yellow"), ("o", "bright_blue"), ("+", "cyan"), ("x", "magenta"), ("*", "white"))


def sparkline(values: Sequence[float | None], wide: int = 1) -> str:
    """A block for each value, and a dot for a gap."""
    top = max((value for value in values if value), default=1)
    return "".join(("·" if value is None else _BLOCKS[min(7, int(8 * value / top))]) * wide for value in values)


def _heights(xs: Iterable[float], ys: Iterable[float], width: int) -> list[float]:
    """The height of a curve that runs from x = 0 to x = 1, at each of `width` columns."""
    points = list(zip(xs, ys, strict=True))
    heights: list[float] = []
    for (left, low), (right, high) in pairwise(points):
        while (x := len(heights) / (width - 1)) < right:
            heights.append(low + (high - low) * (x - left) / (right - left))
    return heights + [points[-1][1]] * (width - len(heights))


def roc_plot(curves: Mapping[str, tuple[Iterable[float], Iterable[float]]], width: int = 60, height: int = 16) -> Text:
    cells = [[(" ", "")] * width for _ in range(height)]
    chance = ((0, 1), (0, 1)), ("·", "dim")
    for (false_rate, true_rate), pen in reversed([*zip(curves.values(), _CURVES, strict=False), chance]):
        for column, value in enumerate(_heights(false_rate, true_rate, width)):
            cells[round((1 - value) * (height - 1))][column] = pen
    plot = Text("\nshare of the relevant posts found\n")
    for row, line in enumerate(cells):
        plot.append(f"{1 - row / (height - 1):4.1f} ┤" if row % 3 == 0 else "     │")
        plot.append_tokens([*line, ("\n", "")])
    plot.append(f"     └{'─' * width}\n      0{'share of the other posts let through':^{width - 2}}1\n\n      ")
    return plot.append_tokens(
        (f"{mark} {name}   ", style) for name, (mark, style) in zip(curves, _CURVES, strict=False)
    )
