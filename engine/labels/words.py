"""Splitting a post into the words that can take a label, and finding phrases among them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import regex

from engine.text.words import UNSPACED

# In scripts without spaces each character is split off as a `Word`, so a real word is matched as a phrase.
_LETTER = rf"[\w--[{UNSPACED}\ufe0f]]"
_WORD = regex.compile(
    r"((?i:https?:/|www\.|pic\.twitter\.com/)[!-~]*"  # a link, even one cut short
    r"|@[A-Za-z0-9_]+(?:[@.][a-z0-9-]+(?:\.[a-z0-9-]+)+)?)"  # a mention, with its server if it has one
    rf"|[#＃]?((?:\d+[.,:](?=\d))*{_LETTER}+|[{UNSPACED}]\p{{M}}*)"
    r"|\S",
    regex.V1,
)

WORD, HASHTAG, PUNCTUATION, LINK_OR_MENTION = range(4)
"""The kinds of `Word`. PUNCTUATION includes symbols and emoji."""


class Word(NamedTuple):
    start: int
    """For a hashtag, the offset after its `#`."""
    end: int
    text: str
    kind: int


def split(text: str) -> list[Word]:
    """Every word, hashtag, punctuation mark, link and mention of a post, in order."""
    words = []
    for match in _WORD.finditer(text):
        group = match.lastindex or 0
        start, end = match.span(group)
        kind = (PUNCTUATION, LINK_OR_MENTION, WORD if start == match.start() else HASHTAG)[group]
        words.append(Word(start, end, text[start:end], kind))
    return words


def caseless(text: str) -> str:
    """The form in which words are compared: any letter case, and either apostrophe."""
    return text.casefold().replace("’", "'")


class Phrases:
    """Finds labelled words and phrases, leftmost and longest first."""

    def __init__(self, labels: Mapping[str, str]) -> None:
        self._labels: dict[tuple[str, ...], str] = {}
        self._longest: dict[str, int] = {}
        for phrase, label in labels.items():
            plain = phrase.isascii() and phrase.isalpha()
            if units := (phrase,) if plain else tuple(word.text for word in split(phrase)):
                self._labels[units] = label
                self._longest[units[0]] = max(len(units), self._longest.get(units[0], 0))

    def find(self, folded: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """The index of each match's first word, the index after its last, and its label."""
        matched_to = 0
        for first, unit in enumerate(folded):
            if first < matched_to or unit not in self._longest:
                continue
            for after in range(min(first + self._longest[unit], len(folded)), first, -1):
                if label := self._labels.get(tuple(folded[first:after])):
                    yield first, after, label
                    matched_to = after
                    break
