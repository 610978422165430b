"""Making untrusted text safe to show, once, before any offset is computed."""

import re

_LINE_BREAK = re.compile("\r\n?|[\v\f\u2028\u2029]")
# Controls (escapes among them), bidirectional overrides, the byte-order mark and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")


def safe_text(text: str) -> str:
    """Text that cannot drive a terminal. Line breaks become `\\n`, and tabs become spaces."""
    if text.isprintable():
        return text.strip()
    return _UNSAFE.sub("", _LINE_BREAK.sub("\n", text)).replace("\t", " ").strip()


def one_line(text: str) -> str:
    """Safe text on a single line, for names and messages."""
    return " ".join(safe_text(text).split())
