"""Hiding phone numbers and e-mail addresses."""

import re
from urllib.parse import unquote

_EMAIL = re.compile(
    r"(?<![\w.%+@-])[\w.%+'-]{1,64}(?:@|＠| ?\[at\] ?| ?\(at\) ?)[\w-]{1,63}(?:\.[\w-]{1,63})*\.[^\W\d_]{2,}"
)
_LINK = re.compile(r"(https?://\S+)")
_CONTACT_LINK = re.compile(r"wa\.me/|whatsapp\.com/|t\.me/\+|signal\.me/|[?&](?:phone|tel)=", re.IGNORECASE)
_DIGITS = re.compile(r"(?<!\d)\+?\(?\d(?:\)?[ \u00a0]?[.\-‐‑–—/]?[ \u00a0]?\(?\d){6,}")
_SPELT = re.compile(r"\b(?:1[-. ])?8\d\d[-. ](?=[A-Z\d-]{7})\d*-?[A-Z][A-Z\d-]{2,10}\b")
_NOT_A_PHONE = re.compile(
    r"(?:19|20)\d\d([-/.])[01]?\d\1[0-3]?\d(?: [0-2]?\d)?"  # a date, perhaps with the hour
    r"|[0-3]?\d([-/.])[0-3]?\d\2(?:19|20)\d\d(?: [0-2]?\d)?"
    r"|(?:19|20)\d\d ?[-–/] ?(?:19|20)\d\d"
    r"|\d{1,2}\.\d{4,}(?: -?\d{1,3}\.\d{4,})?|1[0-7]\d\.\d{5,}"  # coordinates
    r"|\d{1,3}(?:[. ]\d{3})*[. ]000"  # a round sum
)


def mask_contacts(text: str) -> str:
    """Any run of seven or more digits counts as a phone number, unless it is plainly a date, a position or a sum."""
    parts = _LINK.split(text)
    parts[::2] = (_mask_words(part) for part in parts[::2])
    parts[1::2] = (_mask_link(link) for link in parts[1::2])
    return "".join(parts)


def _mask_words(text: str) -> str:
    text = _SPELT.sub("[phone]", _EMAIL.sub("[email]", text))
    return _DIGITS.sub(lambda run: run[0] if _NOT_A_PHONE.fullmatch(run[0]) else "[phone]", text)


def _mask_link(link: str) -> str:
    has_address = _EMAIL.search(unquote(link.partition("?")[2]))
    return "[contact link]" if has_address or _CONTACT_LINK.search(link) else link
