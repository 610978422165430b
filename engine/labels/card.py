"""The dispatcher's six questions, answered in a post's own words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.labels.spans import Span
from engine.labels.words import HASHTAG, LINK_OR_MENTION, PUNCTUATION, WORD, Phrases, Word, caseless, split
from engine.text.words import is_unspaced

_CAUSE_FOLLOWS = (
    "due to, because of, because, caused by, owing to, as a result of, triggered by, sparked by, blamed on, "
    "debido a, debido al, a causa de, a causa del, por culpa de, causado por, causada por, provocado por, "
    "à cause de, à cause du, à cause des, en raison de, en raison du, en raison des, causé par, causée par, suite à, "
    "devido a, devido à, devido ao, por causa de, por causa da, por causa do, a causa di, a causa della, causato da, "
    "wegen, aufgrund, infolge, из-за, в результате, بسبب, نتيجة, جراء, dahil sa, akibat, karena, 由于, 因为"
)
_CAUSE_PRECEDES = "के कारण, की वजह से, nedeniyle, yüzünden, のため, の影響で, により"
_CUES = Phrases(
    dict.fromkeys(_CAUSE_FOLLOWS.split(", "), "follows") | dict.fromkeys(_CAUSE_PRECEDES.split(", "), "precedes")
)
_NOT_A_CAUSE = re.compile(r"(?i)due to (?:be|arrive|hit|make|reach|open|reopen|start|begin|land|close|end|peak)\b")
_JOINING_MARKS = frozenset("-'’/&%$")
_LONGEST_CAUSE = 10
"""In words. A character of a script without spaces counts as half."""


@dataclass(frozen=True)
class Card:
    """Each answer is a tuple of exact quotes, empty where the post does not say."""

    where: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    who: tuple[str, ...] = ()
    what: tuple[str, ...] = ()
    why: tuple[str, ...] = ()
    weapon: tuple[str, ...] = ()


def card(text: str, spans: Sequence[Span]) -> Card:
    def quotes(*labels: str) -> tuple[str, ...]:
        return _distinct(text[span.start : span.end] for span in sorted(spans) if span.label in labels)

    return Card(
        where=quotes("place"),
        when=quotes("time"),
        who=quotes("people", "organization"),
        what=quotes("danger", "risk", "fact", "resource", "objective"),
        why=_distinct(_causes(text)),
        weapon=quotes("weapon"),
    )


def _distinct(quotes: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for quote in quotes:
        first.setdefault(caseless(quote), quote)
    return tuple(first.values())


def _causes(text: str) -> Iterable[str]:
    """Each cue, such as "due to", with the rest of its clause."""
    words = split(text)
    quoted_to = 0
    for first, after, side in _CUES.find([caseless(word.text) for word in words]):
        cue = words[first:after]
        if cue[0].start < quoted_to or _NOT_A_CAUSE.match(text, cue[0].start):
            continue
        if side == "follows":
            clause = _clause(text, cue[-1], words[after:])
            # The first closing hashtag may be the cause ("due to heavy #rain"). Later ones are only tags.
            while len(clause) > 1 and clause[-1].kind == clause[-2].kind == HASHTAG:
                clause.pop()
        else:
            clause = _clause(text, cue[0], words[:first][::-1])
        if clause:
            quoted_to = max(cue[-1].end, clause[-1].end)
            yield text[min(cue[0].start, clause[-1].start) : quoted_to]


def _clause(text: str, cue: Word, onward: list[Word]) -> list[Word]:
    """The words that run on from a cue, in either direction, up to punctuation, a link or a line break."""
    clause: list[Word] = []
    length = 0.0
    previous = cue
    for word in onward:
        gap = text[min(previous.end, word.end) : max(previous.start, word.start)]
        joins = word.text in _JOINING_MARKS and (not gap or word.text in "&$")
        ends_clause = "\n" in gap or word.kind == LINK_OR_MENTION or (word.kind == PUNCTUATION and not joins)
        if ends_clause or length >= _LONGEST_CAUSE:
            break
        if word.kind in (WORD, HASHTAG):
            length += 0.5 if is_unspaced(word.text) else 1
        clause.append(word)
        previous = word
    while clause and clause[-1].kind == PUNCTUATION:
        clause.pop()
    return clause
