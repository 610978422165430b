"""Finding the texts that say the same words.

Texts match only where their difference is known to be harmless. Any other change, and so any change of number,
address, mention, emoji or negation, makes a new wording.
"""

import re
from collections.abc import Callable
from itertools import dropwhile
from typing import NamedTuple

import regex

from engine.text.hashing import hash64
from engine.text.pleas import manner_of
from engine.text.words import LINK, MAP_LINK, MENTION, split_words

# A text this short says too little by itself: whom it addresses, its emoji and its link are its content.
_FEW_WORDS = 4
# Texts that open with this many of the same words are compared in full.
_OPENING = 7
_MOST_RIVALS = 8

_RELAY = r"(?:rt|mt|via|please rt|pls rt|plz rt|please share|retweet)"
_RELAYING_FIRST = re.compile(rf"(?:\W*(?:(?:breaking(?: news)?|update|icymi|fyi):|{_RELAY}\b))*")
_RELAYING_FROM = re.compile(r" \(?(?:rt|mt|via)(?= @)")
_RELAYING_LAST = re.compile(rf"\b{_RELAY}\W*$")
_RELAY_ENDS = ("rt", "via", "share", "retweet", "!", ".")
_CUT_LINKS = ("h", "ht", "htt", "http", "https", "http:", "https:", "http:/", "https:/")
_RELAYED_NAME = re.compile(rf"\b(rt|mt|via)\b:? {MENTION.pattern}")
# Signs and separators belong to a number ("-5", "1.5"). "@" is often "at", and an emoji or a "?" may be the message.
_MEANINGFUL_MARKS = regex.compile(r"@\w+|[-+<>]?\d+(?:[.,:/-]\d+)*|\p{Extended_Pictographic}|[✓✗?؟](?![?؟])")
_DECISIVE = re.compile(
    r"\d|n['’]t\b|#(?:no|not|fake|false|hoax)"
    r"|\b(?:no|not|never|none|nobody|nothing|without|cannot|cant|dont|isnt|wont|false|fake|hoax"
    r"|nunca|sin|não|nao|non|pas|nicht|kein|hindi|wala|не|нет|لا|ليس"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|dozens?|hundreds?|thousands?"
    r"|st|rd|dr|ln|ct|way|calle|rue|rua|apt|floor)\b"
    r"|(?:street|road|ave|avenue|lane|drive|court|blvd|highway|hwy|bridge)\b|#\w+(?:st|rd)\b"
)


class WordingKeys(NamedTuple):
    wording: int
    """Equal for texts that say the same words."""
    opening: int
    """Equal for texts that start alike; 0 where the text is too short to tell."""


def comparable_words(chunk: str) -> list[str]:
    """The words and meaningful marks in a run of non-space characters."""
    words = [word.lstrip("#") for word in split_words(chunk)]
    if MAP_LINK.search(chunk):
        return [*words, chunk]
    return words if chunk.isalpha() else words + _MEANINGFUL_MARKS.findall(LINK.sub("", chunk))


class _Chunks(dict[str, str]):
    """The comparable words of each run of non-space characters, worked out once."""

    def __init__(self, words_of: Callable[[str], list[str]]) -> None:
        self._words_of = words_of

    def __missing__(self, chunk: str) -> str:
        if len(self) > 300_000:
            self.clear()
        self[chunk] = joined = "".join(f"{word} " for word in self._words_of(chunk))
        return joined


class Wordings:
    """Gives each new text the number of the first text that said the same."""

    def __init__(self, words_of: Callable[[str], list[str]] = comparable_words) -> None:
        self._by_wording: dict[int, int] = {}
        self._by_opening: dict[int, tuple[int, ...]] = {}
        self._chunks = _Chunks(words_of)

    def remember(self, text: int, first: int, keys: WordingKeys) -> None:
        self._by_wording.setdefault(keys.wording, first)
        if keys.opening and text == first:
            self._by_opening[keys.opening] = (*self._by_opening.get(keys.opening, ())[1 - _MOST_RIVALS :], first)

    def keys_of(self, whole_post: str, normalised: str) -> tuple[str, WordingKeys]:
        """A text's comparable words, and the keys by which others like it are found."""
        wording = self._wording(normalised)
        words = wording.split(" ", _OPENING)
        if len(words) <= _FEW_WORDS:
            return wording, WordingKeys(hash64(normalised if wording else whole_post), 0)
        return wording, WordingKeys(hash64(wording), hash64(" ".join(words[:_OPENING])) if len(words) > _OPENING else 0)

    def place(
        self, text: int, whole_post: str, keyed: tuple[str, WordingKeys], text_at: Callable[[int], str]
    ) -> tuple[int, int]:
        """For a new text: the first like it, and its manner. `text_at` gives any text, normalised."""
        normalised, (wording, keys) = text_at(text), keyed
        first = self._by_wording.get(keys.wording)
        if first is None:
            rivals = {rival: text_at(rival) for rival in self._by_opening.get(keys.opening, ())}
            first = self._variant_of(normalised, wording, rivals, whole_post[:4] == "RT @")
        first = text if first is None else first
        self.remember(text, first, keys)
        return first, manner_of(whole_post, normalised, wording) if first == text else 0

    def _wording(self, normalised: str) -> str:
        said = _RELAYING_FIRST.sub("", _RELAYED_NAME.sub(r"\1 @", normalised) if "@" in normalised else normalised, 1)
        if "@" in said:
            said = _RELAYING_FROM.sub("", said)
        if said.endswith(_RELAY_ENDS) and (last := _RELAYING_LAST.search(said, max(0, len(said) - 20))):
            said = said[: last.start()]
        return "".join(map(self._chunks.__getitem__, said.split()))

    def _variant_of(self, normalised: str, kept: str, rivals: dict[int, str], is_repost: bool) -> int | None:
        """The one earlier text that this text repeats with its end cut off, or with fewer closing hashtags.

        A text that adds words or hashtags to another is no variant, since the addition may be the place.
        """
        if not rivals:
            return None
        if cut := normalised.endswith("..."):  # normalising turns "…" into three dots
            before, _, last = normalised.rstrip(". ").rpartition(" ")
            kept = self._wording(before) if last in _CUT_LINKS else self._wording(f"{before} {last}").rstrip()
        found = []
        for rival, whole in rivals.items():
            if not cut and whole.rpartition(" ")[2][:1] != "#":
                continue
            wording = self._wording(whole)
            if not wording.startswith(kept):
                continue
            if not cut and not kept.startswith(self._wording(_without_last_hashtags(whole))):
                continue
            # The network cuts a long repost wherever it falls, so there the missing end is no difference.
            said, in_full = _decisive(normalised), _decisive(whole)
            if said == (in_full[: len(said)] if cut and is_repost else in_full):
                found.append(rival)
        return found[0] if len(found) == 1 else None


def _without_last_hashtags(normalised: str) -> str:
    return " ".join(reversed(list(dropwhile(lambda chunk: chunk[0] == "#", reversed(normalised.split())))))


def _decisive(normalised: str) -> list[str]:
    return _DECISIVE.findall(MENTION.sub("", LINK.sub("", normalised)))
