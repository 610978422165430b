"""Watchfloor as a library.

>>> for row in engine.Analysis.of("sample_data/storm").rank("odalys", top=5):
...     print(row.score, row.post.text)

These names and `engine.api` are the public surface. The engine never prints, and knows nothing of the terminal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from engine.errors import WatchfloorError, WatchfloorWarning
from engine.post import Post

if TYPE_CHECKING:
    from engine.analysis import Analysis
    from engine.reading.files import read_posts
    from engine.relevance.seed import Seed
    from engine.relevance.settings import Word2VecSettings

__all__ = ["Analysis", "Post", "Seed", "WatchfloorError", "WatchfloorWarning", "Word2VecSettings", "read_posts"]

# These load when first used, so that `--help` and the console's first frame do not wait for NumPy.
_HOMES = {"Analysis": "analysis", "read_posts": "reading.files", "Seed": "relevance.seed"}
_HOMES |= {"Word2VecSettings": "relevance.settings"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'engine' has no attribute {name!r}; it has {', '.join(__all__)}")
    return getattr(import_module(f"engine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
