"""What two posts must agree on before their likeness may count as saying the same thing.

The encoder finds "12 dead" close to "21 dead", and "Elm Road is open" close to "Oak Road is not". These rules do not.
"""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from engine.briefing.facts import shipped_head
from engine.briefing.senses import FILLER, IN_PERIL, SENSES, SYNONYMS
from engine.labels.spans import Span
from engine.text.contacts import has_phone
from engine.text.hashing import hash64
from engine.text.numbers import NUMBER_WORDS, find_numbers, tokens_of
from engine.text.pleas import may_be_a_call
from engine.text.words import LINK, MENTION, STOP_WORDS, body_of, normalise, stem, without_accents

_WORD = re.compile(r"[^\W\d_]+")
# Such as the road M5, zone B, or 8 pm.
_CODE = re.compile(
    r"\b[a-z]-?\d+\b|\b\d+(?:[a-jl-z]| ?[ap]m)\b|\b(?:zon[ea]|sector|block|ward|type|group|line) [a-z]\b"
)
_BEFORE_A_PLACE = frozenset("at in near on along off outside around".split())  # noqa: SIM905
_DIRECTIONS = re.compile(r"(?:north|south|east|west|up|down)(?:bound|stream)|north|south|east|west|upper|lower")
_TELLING_LABELS = ("danger", "risk", "fact", "resource", "objective", "weapon")
# From this share of common words, two posts are in one language, and from the second they are one sentence, altered.
_SAME_LANGUAGE, _SAME_SENTENCE = 0.3, 0.6
_MOST_WORDS_ADDED = 7


class Claim(NamedTuple):
    key: int
    """Stands for its numbers in order and its senses, such as negation. It is 0 for a post that keeps its own row."""
    words: tuple[str, ...] = ()
    """Its stems in order, with one for each set of synonyms and none for filler."""
    places: tuple[str, ...] = ()
    rare: frozenset[str] = frozenset()
    telling: frozenset[str] = frozenset()
    """The words that are labelled as a danger, a need or the like, or that often come with a fact."""
    has_parts: bool = False
    """Whether it has several numbers or senses, so that the order of its words says which goes with what."""
    is_anchored: bool = False
    """Whether it has both a number and a place."""

    def agrees_with(self, other: "Claim") -> bool:
        our_words, their_words = set(self.words), set(other.words)
        if not (
            self.key == other.key != 0 and their_words.issuperset(self.places) and our_words.issuperset(other.places)
        ):
            return False
        places = {*self.places, *other.places}
        if _in_order(self.words, places) != _in_order(other.words, places):
            return False
        shared, ours, theirs = our_words & their_words - places, our_words - their_words, their_words - our_words
        if len(shared) < _SAME_LANGUAGE * (len(shared) + min(len(ours), len(theirs))):
            return True
        return (
            len(ours) <= _MOST_WORDS_ADDED
            # One rare word in the place of another is most likely a name that the tagger missed.
            and not (ours & self.rare and theirs & other.rare)
            and _add_alike(len(ours & self.telling), len(theirs & other.telling))
            and not (self.has_parts and _in_order(self.words, shared) != _in_order(other.words, shared))
            and not _has_a_word_swapped(self.words, other.words)
        )


def _in_order(words: Iterable[str], wanted: set[str]) -> list[str]:
    return [word for word in dict.fromkeys(words) if word in wanted]


def _add_alike(ours: int, theirs: int) -> bool:
    """Each may put a thing in words of its own, but neither may bring up one more."""
    return bool(ours) == bool(theirs) and abs(ours - theirs) <= 1


def _has_a_word_swapped(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whoever repeats a sentence with one word changed means that word: "mandatory" is not "voluntary"."""
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    return matcher.ratio() >= _SAME_SENTENCE and any(
        change == "replace" and set(ours[a:b]) - set(theirs) and set(theirs[c:d]) - set(ours)
        for change, a, b, c, d in matcher.get_opcodes()
    )


def claim_of(post: str, spans: Sequence[Span], is_help: bool) -> Claim:
    """`spans` count from the start of the post's body, and `is_help` is the model's opinion of its type."""
    body = body_of(post)
    normalised = normalise(body)
    plain = without_accents(MENTION.sub(" ", LINK.sub(" ", normalised)))
    if is_help or may_be_a_call(post, normalised) or IN_PERIL.search(plain) or has_phone(post):
        return Claim(0)

    def labelled(labels: Sequence[str]) -> set[str]:
        return set(_WORD.findall(normalise(" ".join(body[s.start : s.end] for s in spans if s.label in labels))))

    written, common = _WORD.findall(MENTION.sub(" ", LINK.sub(" ", normalised))), shipped_head().columns
    places = labelled(["place"]) | set(filter(_DIRECTIONS.fullmatch, written))
    pairs = zip(written, written[1:], strict=False)
    places |= {word for before, word in pairs if before in _BEFORE_A_PLACE and word not in common}
    numbers = list(dict.fromkeys(number.value for number in find_numbers(tokens_of(normalised))))
    # With nothing to pin it to, "the water is coming in" may be about anyone's house.
    if not (places or numbers or "://" in post):
        return Claim(0)
    senses = [number for number, sense in enumerate(SENSES) if sense.search(plain)]
    key = hash64(f"{numbers} {senses} {sorted(set(_CODE.findall(plain)))} {'?' in plain}") or 1
    words, rare = _comparable(written), (word for word in written if word not in common)
    places_in_order = tuple(_in_order(words, set(_comparable(places))))
    telling = frozenset(_comparable(labelled(_TELLING_LABELS) | shipped_head().telling_words.intersection(written)))
    has_parts, is_anchored = len(numbers) > 1 or len(senses) > 1, bool(numbers and places)
    return Claim(key, words, places_in_order, frozenset(_comparable(rare)), telling, has_parts, is_anchored)


def _comparable(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(_comparable_word, words)))


@lru_cache(maxsize=50_000)
def _comparable_word(word: str) -> str:
    """Empty for a word that makes no difference, or whose difference is in the key."""
    plain = without_accents(word)
    if word in STOP_WORDS or word in NUMBER_WORDS or plain in FILLER:
        return ""
    sense = next((f"sense {number}" for number, sense in enumerate(SENSES) if sense.fullmatch(plain)), "")
    return sense or SYNONYMS.get(plain) or stem(word)
