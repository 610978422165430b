"""Putting untrusted text into Markdown so that it stays text. Reports are also read raw, so little is escaped."""

import re
from urllib.parse import quote

from engine.text.safety import one_line

_ADDRESS = re.compile(r"((?:(?:https?|ftp)://|www\.)[^\s`|]*[^\s`|.,;:!?)])", re.IGNORECASE)
_ACTIVE = re.compile(
    r"""[`*|] | \\(?![^\W_]) | &(?=\#?\w+;)
    | (?<![^\W_])_ | _(?![^\W_])        # inside a word it means nothing
    | (?<=\S)[~$]                       # only these can close a strike-through or a formula
    | \](?=[(\[:]) | \[(?=[\[^!])       # a bracket alone, as in [phone], is no link
    | (?<=\s)\#(?=\#*$)                 # it would close a heading
    """,
    re.VERBOSE,
)
_OPENS_BLOCK = re.compile(r"^(?=\#+(?:\s|$)|>|[-+](?![\w(])|\[[ xX]\])|(?P<number>^\d+)(?=[.)](?:\s|$))")
_OPENS_TAG = re.compile(r"<(?=\S)")


def plain(untrusted: str) -> str:
    """One line that renders as exactly these characters. Web addresses become code: easy to copy, but no link."""
    parts = _ADDRESS.split(one_line(untrusted))
    # An entity, because some renderers let a tag through after a backslash.
    parts[::2] = (_OPENS_TAG.sub("&lt;", _ACTIVE.sub(r"\\\g<0>", part)) for part in parts[::2])
    parts[1::2] = (f"`{address}`" for address in parts[1::2])
    return _OPENS_BLOCK.sub(r"\g<number>\\", "".join(parts), count=1)


def autolink(address: str) -> str:
    return f"<{quote(address, safe=':/?&=%#@+,;~')}>"
