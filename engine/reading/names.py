"""Which files are passed over for their name alone, and how a name is shown."""

import re
import zlib
from collections.abc import Container

from engine.text.safety import one_line

_CLUTTER = re.compile(
    r"\..*|~\$.*|.*(?:~|\.(?:part|partial|filepart|crdownload|download|tmp|swp))|__MACOSX|thumbs\.db|desktop\.ini"
    r"|\$recycle\.bin|lost\+found|direct[-_]messages?(?:[-_][\w-]*)?(?:\.js)?",
    re.I | re.S,
).fullmatch
is_archive_posts = re.compile(r"(?:community-)?tweets?(?:-part\d+)?\.js", re.I).fullmatch
_ARCHIVE_PAGE = "Your archive.html"


def is_passed_over(name: str, beside: Container[str]) -> bool:
    """True for hidden files, transfers in progress, and all of an X archive but its posts.

    `beside` holds the names in the same folder. An archive also has direct messages, addresses and login records.
    """
    if _CLUTTER(name):
        return True
    if _ARCHIVE_PAGE in beside and name in (_ARCHIVE_PAGE, "assets"):
        return True
    in_archive = any(mark in beside for mark in ("account.js", "manifest.js", "tweets.js", "tweet.js"))
    return in_archive and (name.endswith((".js", "_media")) or name == "README.txt") and not is_archive_posts(name)


def shown(name: str) -> str:
    """A name that is safe to print, and that still tells apart two files whose names differ in unsafe ways."""
    safe = one_line(name)
    return name if safe == name else f"{safe} [{zlib.crc32(name.encode(errors='surrogatepass')):08x}]".lstrip()
