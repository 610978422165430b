"""Hiding phone numbers and e-mail addresses, and leaving the dates, counts and addresses that responders need.

Seven or more digits in a run are a phone number unless they are plainly something else.
"""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import unquote

_FEWEST_DIGITS, _WHOLE_NUMBER_DIGITS = 7, 10
_LONGEST_RUN = 60
_TAKEN = "\0"

# Scripts without spaces are left out, or an address would take the sentence around it.
_LETTERS = "A-Za-z0-9À-ɏͰ-ԯ"
_MAILBOXES = r"(?:gmail|googlemail|yahoo|ymail|hotmail|outlook|icloud|aol|protonmail|proton|gmx|yandex|live|msn)"
_SPELT_DOT = r"(?-x: ?[\[({<]dot[\])}>] ?| dot )"
_DOT, _PART, _END = rf"(?:\.|{_SPELT_DOT})", rf"[{_LETTERS}-]{{1,63}}", rf"(?![{_LETTERS}])"
_EMAIL = re.compile(
    rf"""(?<![{_LETTERS}_%+@])[{_LETTERS}_][{_LETTERS}_.%+'-]{{0,63}}(?:
        (?:[ ]?@[ ]?|[ ]at[ ]){_MAILBOXES}(?:[ ]?[.,][ ]?com{_END}(?:\.[a-z]{{2}}{_END})?|(?:{_DOT}[a-z]{{2,3}}{_END})+)
        | (?:@|[ ]?[\[({{<](?:at|@)[\])}}>][ ]?|[ ]at[ ](?={_PART}{_SPELT_DOT}))
          (?:{_PART}{_DOT}){{1,8}}[^\W\d_](?<=[{_LETTERS}])[{_LETTERS}]+
        | @{_MAILBOXES}{_END}
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_LINK = re.compile(r"https?://[!#-+\--:=?-~]+", re.IGNORECASE)
_BARE_LINK = re.compile(r"(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,4}(?:com|org|net|gov|me|ly|co)/[!#-+\--:=?-~]+")
_CONTACT_LINK = re.compile(r"wa\.me/|whatsapp\.com/|t\.me/\+|signal\.me/|[?&](?:phone|tel)=", re.IGNORECASE)
_SPELT_NUMBER = re.compile(
    r"(?<![\w-])(?:1[-. ]?)?\(?8(?:00|33|44|55|66|77|88)\)?(?:[-.]|(?<=\)) ?| (?=[A-Z\d]{2,4}[- ]?[A-Z\d]{3,5}\b))"
    r"(?=[\d. -]{0,5}[A-Z])(?:[A-Z\d][-. ]?){6}[A-Z\d]{1,5}\b",
    re.ASCII,
)

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH_NAME = r"(?i:\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?)"
_CLOCK = r"(?:[01]\d|2[0-4])(?:00|15|30|45)"
_STATE = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AIT]|W[AIVY]"
)
_FIGURES = (
    rf"{_YEAR}(?P<first>[-/.]){_MONTH}(?P=first){_DAY}",
    rf"{_DAY}(?P<second>[-/.]| - ){_DAY}(?P=second){_YEAR}",
    rf"{_DAY}/{_DAY}(?:/\d\d)?",
    rf"{_MONTH_NAME} (?:{_DAY},? )?{_YEAR}",
    r"[0-2]?\d:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?",
    rf"{_MONTH} ?(?i:[ap]m)\b",
    r"\d{1,3}(?i:st|nd|rd|th)\b",
    r"(?:1[0-7]\d|[1-9]?\d)\.\d{4,}",  # a latitude or a longitude
    r"[$€£₱₹¥] ?\d+(?:[. ]\d{3})*",
    r"\d{1,4}(?:\.\d+)?%",
    r"\d{1,3}(?:,\d{3})+",
    rf"\b(?:{_STATE}),? \d{{5}}-\d{{4}}",
    r"\d{16,}",  # the id of a post
)
_FIGURE = re.compile(rf"(?<![\d+])(?<!\d[-./])(?:{'|'.join(_FIGURES)})(?![-./]?\d)|(?<!\w)@[A-Za-z_]\w*")
_COUNT = re.compile(
    rf"{_YEAR} ?[-/] ?{_YEAR}|{_CLOCK} ?- ?{_CLOCK}|[1-9]\d{{0,4}}[05]0 ?- ?[1-9]\d{{0,4}}00"
    r"|[1-9](?:[. ]\d{3}){2}|[1-9]\d{0,2}(?:[. ]\d{3}){1,2}[. ]000|[1-9]\d{0,2}0{4,6}"
)
_HOUSE_NUMBERS = re.compile(
    r"(\d{2,3})\d\d ?- ?\1\d\d (?:\w+ ){0,3}(?i:block|st|street|rd|road|ave|avenue|blvd|dr|drive|ln|lane|way)\b"
)
_INVITATION = re.compile(
    r"(?i)\b(?:call|text|dial|ring|tel|phone|cell|mobile|sms|whatsapp|hotline|llam|contact|number)\w*(?: is)?\W{0,3}$"
)

_GAP = r"\)? ?[-./_*]? ?\(?"
_OPENING = re.compile(rf"(?:\(?\+ ?)?\(?\d(?:{_GAP}\d){{{_FEWEST_DIGITS - 1}}}")
_RUN = re.compile(rf"{_OPENING.pattern}(?:{_GAP}\d)*")
_SEVEN_DIGITS = re.compile(r"\d(?:\D{0,4}\d){6}")
_GROUP = re.compile(r"\S+")
_BY_ITSELF = re.compile(r"(?<![^ ])(?:\+?1[-. ]?)?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}(?![^ ])")


class _Plain(dict[int, str]):
    """Each character as the plain digit, space or mark that it stands for. One for one, so that offsets hold."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        plain = unicodedata.normalize("NFKC", character)
        if character.isdecimal():
            plain = str(unicodedata.decimal(character))
        elif unicodedata.category(character) == "Pd" or character in "−•·ー":
            plain = "-"
        elif character.isspace() or unicodedata.category(character) == "Cf":
            plain = " "
        self[code] = plain if len(plain) == 1 else character
        return self[code]


_PLAIN = _Plain()


def mask_contacts(text: str) -> str:
    for start, end, mask in sorted(_contacts(text.translate(_PLAIN)), reverse=True):
        text = text[:start] + mask + text[end:]
    return text


def has_phone(text: str) -> bool:
    return bool(_SEVEN_DIGITS.search(text)) and "[phone]" in mask_contacts(text)


def _contacts(text: str) -> list[tuple[int, int, str]]:
    """Each pattern takes its matches out of the text, so that a later one sees only what is left."""
    found: list[tuple[int, int, str]] = []

    def take(match: re.Match[str], mask: str | None) -> str:
        if mask:
            found.append((*match.span(), mask))
        return _TAKEN * len(match[0])

    text = _LINK.sub(lambda link: take(link, _link_mask(link[0])), text)
    text = _EMAIL.sub(lambda address: take(address, "[email]"), text)
    text = _BARE_LINK.sub(lambda link: take(link, _link_mask(link[0])), text)
    text = _SPELT_NUMBER.sub(lambda number: take(number, "[phone]"), text)
    if _RUN.search(text):
        text = _FIGURE.sub(lambda figure: figure[0] if _is_invited(figure) else take(figure, None), text)
        for run in _RUN.finditer(text):
            first = run.start() + run[0].startswith("(")
            if _is_invited(run) or not (_COUNT.fullmatch(text, first, run.end()) or _HOUSE_NUMBERS.match(text, first)):
                found += [(*span, "[phone]") for span in _numbers(text, *run.span())]
    return found


def _is_invited(digits: re.Match[str]) -> bool:
    """Whether they follow a word such as "call", after which only a mention or a time of day is no phone number."""
    invitation = _INVITATION.search(digits.string, max(0, digits.start() - 20), digits.start())
    return bool(invitation) and digits[0][0] != "@" and ":" not in digits[0]


def _link_mask(link: str) -> str | None:
    return "[contact link]" if _CONTACT_LINK.search(link) or _EMAIL.search(unquote(link.partition("?")[2])) else None


def _numbers(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The phone numbers in a run of digits, without the house number or the count that stands next to one."""
    while run := _OPENING.search(text, start, end):
        start = run.start() + (run[0][0] == "(" and run[0].count("(") > run[0].count(")"))  # the sentence's own
        whole = _BY_ITSELF.search(text[start : min(end, start + _LONGEST_RUN)])
        if whole and whole.start() and not run[0].startswith(("+", "(+", "0")):
            yield from _numbers(text, start, start + whole.start())
            start += whole.start()
        stop, digits, last = start, 0, 0
        for group in _GROUP.finditer(text, start, end):
            size = sum(map(str.isdigit, group[0]))
            complete = digits >= _WHOLE_NUMBER_DIGITS and (size < last or size >= _FEWEST_DIGITS)
            if last >= _FEWEST_DIGITS or complete:
                break
            if size:
                stop, digits, last = group.end(), digits + size, size
        yield start, stop
        start = stop
