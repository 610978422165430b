"""One bucket's neighbours, and how they differ from the bucket before."""

from dataclasses import dataclass, replace

NEIGHBOURS = 20
THIN_BELOW = 10
_MOVED = 1.1


@dataclass(frozen=True)
class Neighbour:
    word: str
    term: str
    """The stem, which stays the same when the usual spelling changes."""
    similarity: float
    trend: str = "steady"
    """new, rising, falling or steady."""
    surging: bool = False


@dataclass(frozen=True)
class Rise:
    """A word that entered the talk about the seed in one bucket, or rose in it."""

    word: str
    term: str
    texts: int
    """The bucket's fresh texts that hold both it and the seed."""
    trend: str
    """new or rising."""


@dataclass(frozen=True)
class Hour:
    """A bucket of time, which is an hour by default."""

    start: int
    posts: int
    seed_texts: int
    """Distinct texts with the seed that first appeared in it."""
    neighbours: tuple[Neighbour, ...] = ()
    change: float | None = None
    """The share of neighbours that are new; None where there is nothing to compare."""
    risen: tuple[Rise, ...] = ()
    """The most surprising first. They need not be among the neighbours."""

    @property
    def standing(self) -> tuple[Neighbour, ...]:
        """The neighbours that did not rise in this bucket."""
        risen = {rise.term for rise in self.risen}
        return tuple(neighbour for neighbour in self.neighbours if neighbour.term not in risen)

    @property
    def thin(self) -> bool:
        return self.seed_texts < THIN_BELOW

    def after(self, earlier: "Hour") -> "Hour":
        """This hour with its trends marked."""
        if not earlier.neighbours or not self.neighbours:
            return self
        before = {neighbour.term: neighbour.similarity for neighbour in earlier.neighbours}
        marked = tuple(replace(n, trend=_trend(before.get(n.term), n.similarity)) for n in self.neighbours)
        return replace(self, neighbours=marked, change=sum(n.trend == "new" for n in marked) / len(marked))


def _trend(before: float | None, now: float) -> str:
    if before is None:
        return "new"
    return "rising" if now > before * _MOVED else "falling" if before > now * _MOVED else "steady"
