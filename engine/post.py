"""A post, as every reader gives it and the workspace stores it."""

from typing import NamedTuple


class Post(NamedTuple):
    id: str
    """The network's own id, or a digest of the post where the file has no trustworthy one."""
    text: str
    created_at: int | None = None
    """Unix seconds."""
    author: str | None = None
    language: str | None = None
    link: str | None = None
    latitude: float | None = None
    """Set only for a true position, never for a point guessed from a place name."""
    longitude: float | None = None
    repost_of: str | None = None
    """The original's id."""
