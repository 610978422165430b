"""How long work reports on itself, since the engine never prints."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the amount done and the total (0 when unknown)."""


def silent(doing: str, done: int, total: int) -> None:
    """Discard a progress report."""
