"""Choosing among the versions of one post: a later edit beats an earlier one, and a whole copy beats a damaged one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.post import Post

NOT_A_COPY, SHORTER, DAMAGED = range(3)
"""How one text falls short of another. A shorter one may be another message, and a damaged one plainly is not."""

_REPOST_MARK = re.compile(r"^RT @\S+ ")
_CUT_MARK = re.compile(r"(?:…|\.\.\.)(?: https?://t\.co/\w+)?$")
_LINK = re.compile(r"https?://\S+")
_LOST_CHARACTERS = re.compile(r"[?\ufffd]+")
_NEVER_SURVIVES = re.compile(r"[\s\x7f-\x9f\ufffd]")
_MISREAD_ENCODINGS = (
    "utf-8",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp874",
    "cp932",
    "gbk",
    "cp949",
)
_NO_COINCIDENCE = 25
"""A text of this many characters that is the start of another is taken for a cut copy, not a coincidence."""
_SAME_POSITION_DEGREES = 1e-5


class Version(NamedTuple):
    text: str
    details: str | None
    latitude: float | None
    longitude: float | None
    edited_at: int | None
    landed: int
    place: int
    """With `landed`, where this version was first seen."""

    @classmethod
    def of(cls, post: Post, landed: int = 0, place: int | None = 0) -> "Version":
        return cls(post.text, post.details, post.latitude, post.longitude, post.edited_at, landed, place or 0)

    def applied_to(self, post: Post) -> Post:
        return post._replace(
            text=self.text,
            details=self.details,
            latitude=self.latitude,
            longitude=self.longitude,
            edited_at=self.edited_at,
        )

    @property
    def content(self) -> tuple[str, str | None, float | None, float | None]:
        return self.text, self.details, self.latitude, self.longitude

    @property
    def first_seen(self) -> tuple[int, int]:
        return self.landed, self.place


def with_sighting(versions: Sequence[Version], seen: Version) -> list[Version]:
    """The versions, with one more or with the known one updated. Seeing an old one again never makes it newer."""
    for known in versions:
        if known.content == seen.content:
            edited_at = max(known.edited_at or 0, seen.edited_at or 0) or None
            seen = Version(*known.content, edited_at, *min(known.first_seen, seen.first_seen))
    return [*(known for known in versions if known.content != seen.content), seen]


def standing(versions: Sequence[Version]) -> Version:
    """The one to show. It depends only on which versions there are, not on the order in which they were read."""
    last_edit = max(version.edited_at or 0 for version in versions)
    latest = [version for version in versions if (version.edited_at or 0) == last_edit]
    whole = [version for version in latest if not any(poorer_copy(version, other) for other in latest)]

    def first_seen(version: Version) -> tuple[int, int]:
        return min(other.first_seen for other in latest if other is version or poorer_copy(other, version))

    return max(whole or latest, key=lambda version: (first_seen(version), version.text))


def poorer_copy(poor: Version, good: Version) -> int:
    """NOT_A_COPY, SHORTER or DAMAGED: whether `poor` says only a part of what `good` says."""
    if poor.content == good.content or whereabouts_conflict(poor, good):
        return NOT_A_COPY
    if poor.text != good.text:
        return _poorer_text(poor.text, good.text)
    has_more = poor.latitude is not None and good.latitude is None or _details(poor).keys() - _details(good).keys()
    return NOT_A_COPY if has_more else SHORTER


def whereabouts_conflict(one: Version, other: Version) -> bool:
    """Whether both give a position, or both fill the same column, and disagree."""
    for first, second in ((one.latitude, other.latitude), (one.longitude, other.longitude)):
        if first is not None and second is not None and abs(first - second) > _SAME_POSITION_DEGREES:
            return True
    ours, theirs = _details(one), _details(other)
    return any(
        ours[name] != theirs[name] and not (_garbled(ours[name], theirs[name]) or _garbled(theirs[name], ours[name]))
        for name in ours.keys() & theirs.keys()
    )


def _details(version: Version) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition(": ") for line in (version.details or "").splitlines())}


def _poorer_text(poor: str, good: str) -> int:
    if _garbled(poor, good):
        return DAMAGED
    uncut = _CUT_MARK.sub("", poor)
    part = "".join(_REPOST_MARK.sub("", uncut).split())
    for whole in (_REPOST_MARK.sub("", good), _LINK.sub("", good)):
        said = "".join(whole.split())
        if said == part:
            return SHORTER if (uncut != poor or (len(poor), poor) < (len(good), good)) else NOT_A_COPY
        if said.startswith(part):
            at_the_cut = good[len(poor) - 1 : len(poor) + 1] if good.startswith(poor) else ""
            if at_the_cut.isdigit():  # "apt 1" is as likely another address as a cut "apt 12"
                return SHORTER
            return DAMAGED if uncut != poor or at_the_cut.isalpha() or len(part) >= _NO_COINCIDENCE else SHORTER
    return NOT_A_COPY


def _garbled(poor: str, good: str) -> bool:
    """Whether `poor` is what an export's masking, a lossy save or a wrong encoding makes of `good`."""
    if "[" in poor:
        from engine.text.contacts import mask_contacts

        if mask_contacts(good) == poor:
            return True
    if good.isascii():
        return False
    lost = {ord(character): "?" for character in set(good) - set(poor) if not character.isascii()}
    if (
        lost
        and "\ufffd" not in good
        and _LOST_CHARACTERS.sub("?", good.translate(lost)) == _LOST_CHARACTERS.sub("?", poor)
    ):
        return True
    wanted = _NEVER_SURVIVES.sub("", poor)
    return wanted != _NEVER_SURVIVES.sub("", good) and any(
        _NEVER_SURVIVES.sub("", good.encode(written, "replace").decode(read, "replace")) == wanted
        for written in _MISREAD_ENCODINGS
        for read in ("cp1252", "latin-1")
    )
