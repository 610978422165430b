"""Regular expressions, mostly for English, that find times, addresses, counts, storm names and idioms."""

import re
from collections.abc import Iterator

from engine.labels.lexicon import NONE
from engine.labels.spans import Span

_NUMBER_WORD = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty"
    "|dozens?|hundreds?|thousands?|millions?"
)
_NUMBER = rf"(?:\d+(?:[.,]\d+){{0,3}}k?|{_NUMBER_WORD})"
COUNT = re.compile(_NUMBER)
"""Matches a folded word that is a count, or part of one."""

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_PART_OF_DAY = "morning|afternoon|evening|night"
_TIME = rf"""
    (?:\d\d?(?:[:.]\d\d)?\ ?(?:[ap]m\b|[ap]\.m\b\.?)|\d\d?:\d\d(?::\d\d)?h?\b)(?:\ (?:[ecmp][sd]?t|utc|gmt|bst)\b)?
  | (?:{_NUMBER}|an|a\ few|several)[\ -]?(?:minute|min|hour|hr|day|week|month|year)s?\b(?![\ -]old)(?:\ ago\b)?
  | (?:this|last|next|tomorrow|yesterday|{_WEEKDAY})\ (?:{_PART_OF_DAY}|weekend|week|month|year|{_WEEKDAY})\b
  | (?:{_MONTH})\.?\ \d\d?(?:st|nd|rd|th)?\b(?:,?\ 20\d\d\b)?
  | \d\d?(?:st|nd|rd|th)?\ (?!may\b)(?:{_MONTH})\b(?:\ 20\d\d\b)?
  | \d{{4}}-\d\d-\d\d\b
  | (?:hace|há|il\ y\ a)\ \w+\ (?:minut|hor|heur|día|dia|jour)\w*
"""

# Words that stand before "road" or "county" without naming one.
_COMMON = (
    "the|an?|this|that|my|our|your|his|her|their|its|of|on|in|at|to|by|for|from|near|off|and|or|is|are|was|were|no"
    "|one|every|each|any|whole|down|up|over|across|along|into|rt|people|cars?|feet|ft|miles?|inches|killed|dead"
    "|flooded|closed|flooding|breaking|avoid"
)
_NAME = rf"(?!(?:{_COMMON})\b)\w+"
_CAPITALISED = rf"(?!(?:{_COMMON})\b)(?-i:[A-Z][a-z]+)"
_STREET = "st|street|ave|avenue|rd|road|blvd|boulevard|lane|ln|hwy|highway|parkway|pkwy"
_LANDMARK = (
    "county|parish|bridge|river|creek|hospital|airport|school|park|beach|island|valley|bay|lake|station|stadium"
    "|drive|square|canyon|city|springs"
)
_PLACE = rf"""
    \d{{1,5}}[a-z]?\ (?:{_NAME}\ ){{1,2}}(?:{_STREET})\b
  | (?:i-|us-|(?:interstate|highway|hwy|route)\ )\d{{1,3}}\b
  | (?:{_CAPITALISED}\ ){{1,2}}(?=(?-i:[A-Z]))(?:{_STREET}|{_LANDMARK})\b
  | {_NAME}\ (?:st|ave|avenue|rd|blvd|county)\b
"""

_STORM = rf"(?:hurricane|(?:super\ )?typhoon|cyclone|tropical\ storm|superstorm|huracán|tifón)\ \#?{_CAPITALISED}"

_IDIOM = r"""
    (?:song|album|track|beat|mixtape|outfit|verse|movie|show|game|party|team|food|pizza)s?
        (?:\ is|\ was|\ are|['’]s)\ (?:(?:so|straight|pure|on|the|a|an|absolute|total)\ )*(?:fire|bomb|blast|disaster)\b
  | (?:is|was|are|so|straight|pure)\ fire\b(?!\ \w)
  | (?:had|having|have)\ a\ blast\b
  | (?:dying|died|dead)\ (?:laughing|of\ laughter|tired|serious|to\ (?:see|know|go|try))\b
  | flood(?:ed)?\ (?:of|with)\ (?:emails?|messages|memories|tears|tweets|emotions?)\b
"""

# Idioms come first, since the first pattern that matches at an offset wins it.
_PATTERNS = re.compile(
    rf"\b(?=\w)(?:(?P<{NONE}>{_IDIOM})|(?P<time>{_TIME})|(?P<place>{_PLACE})|(?P<danger>{_STORM}))",
    re.IGNORECASE | re.VERBOSE,
)
_NO_PLACE = f"{_MONTH}|advance|effect|need|case|response|wake"
_PLACE_CUE = re.compile(
    rf"\b(?:in|near|across|outside|hits|en|em|à)\ \#?(?!(?:{_NO_PLACE})\b)({_CAPITALISED}(?:\ {_CAPITALISED})?)\b",
    re.IGNORECASE,
)


def pattern_spans(text: str) -> Iterator[Span]:
    """Times, addresses and named storms, and idioms as `none`. These outrank single words of the lexicon."""
    for match in _PATTERNS.finditer(text):
        yield Span(*match.span(), match.lastgroup or NONE)


def guessed_places(text: str) -> Iterator[Span]:
    """Capitalised words after "in" or "near". The lexicon outranks these."""
    for match in _PLACE_CUE.finditer(text):
        yield Span(*match.span(1), "place")
