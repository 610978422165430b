"""What two posts must agree on before their likeness may count as saying the same thing.

The encoder finds "12 dead" close to "21 dead", and "Elm Road is open" close to "Oak Road is not". These rules do not.
"""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from engine.labels.spans import Span
from engine.text.contacts import has_phone
from engine.text.hashing import hash64
from engine.text.numbers import numbers_in
from engine.text.pleas import may_be_a_call
from engine.text.words import LINK, MENTION, STOP_WORDS, body_of, normalise, without_accents

# Each line is one sense, in several languages. Two posts agree only if they hold the same senses.
_SENSES = [
    re.compile(rf"\b(?:{sense})\b")
    for sense in (
        r"no|not|never|none|nobody|nothing|neither|without|cannot|\w+n't|(?:is|are|was|do|does|did|ca|wo)nt|nunca|sin"
        r"|ningun\w*|nadie|nao|sem|nenhum\w*|non|senza|nessun\w*|pas|aucun\w*|sans|nicht|kein\w*|ohne|hindi|walang?"
        r"|tidak|bukan|belum|nahi\w*|не|нет|без|لا|لم|لن|ليس|بدون|नहीं",
        r"false|fake|hoax|untrue|rumou?rs?|den(?:y|ies|ied)|unconfirmed|fals[oa]|desmi\w+|boato|faux|bufala",
        r"(?:re-?)?open(?:s|ed|ing)?|re?abiert[oa]s?|re?abert[oa]s?|r?ouverte?s?|(?:ri)?apert[oaie]|passable",
        r"clos(?:e[sd]|ing|ures?)|shut|blocked|impassable|cerrad[oa]s?|fechad[oa]s?|fermee?s?|chius[oaie]",
        r"lift(?:s|ed)|cancel\w*|restor\w+|resum\w+|expire[sd]|ended|contained|levantad[oa]|restablec\w+|annul\w+",
        r"reced\w+|falling|dropping|subsid(?:e[sd]?|ing)|weaken\w*|downgraded",
        r"safe|seguro|segura|potable",
        r"unsafe|contaminat\w+",
        r"found|rescued|located|encontrad[oa]s?|rescatad[oa]s?|resgatad[oa]s?|retrouvee?s?",
        r"dead|deaths?|di(?:e|es|ed)|kill\w*|toll|bodies|fatalit\w+|lives|muert\w+|muer[eo]n?|muri\w+|fallecid\w+"
        r"|mort[eiosa]s?|morts?|morre\w+|mata\w*|tues?|vittime|patay|tote|погиб\w*|قتل\w*|قتيل\w*|مقتل|وفاة",
        r"injur\w+|hurt|wound\w*|herid\w+|lesionad\w+|ferid\w+|ferit\w+|bless(?:es|ees)|sugatan|ранен\w*|пострада\w+"
        r"|جرحى|مصاب\w*|إصابة",
        r"missing|unaccounted|desaparecid\w+|dispers[io]|disparue?s?|nawawala|пропа\w+|مفقود\w*",
        r"evacu\w+|sfollati|эваку\w+",
    )
]
_WORD = re.compile(r"[^\W\d_]+")
_BEFORE_A_PLACE = frozenset("at in near on along off outside around en em na no à nel nella sa di".split())  # noqa: SIM905
_AFTER_A_PLACE = frozenset(
    """road rd street st avenue ave lane ln drive dr highway hwy bridge river creek county district village school
    hospital station park dam tunnel""".split()  # noqa: SIM905
)
_DIRECTIONS = re.compile(r"(?:north|south|east|west|up|down)(?:bound|stream)|north|south|east|west|upper|lower")
# From this share of common words, two posts are in one language, and a word that only one has means something.
_SAME_LANGUAGE = 0.3
_MOST_WORDS_ADDED = 7


class Claim(NamedTuple):
    key: int
    """Stands for its numbers and its senses, such as negation. It is 0 for a post that must keep its own row."""
    words: frozenset[str]
    places: frozenset[str]
    rare_words: frozenset[str]

    def agrees_with(self, other: "Claim") -> bool:
        if not (self.key == other.key != 0 and self.places <= other.words and other.places <= self.words):
            return False
        ours, theirs = self.words - other.words, other.words - self.words
        if len(self.words & other.words) < _SAME_LANGUAGE * min(len(self.words), len(other.words)):
            return True
        # One rare word in the place of another is most likely a name that the tagger missed.
        return not (ours & self.rare_words and theirs & other.rare_words) and len(ours) <= _MOST_WORDS_ADDED


def claim_of(post: str, spans: Sequence[Span], is_help: bool, common_words: Container[str]) -> Claim:
    """`spans` count from the start of the post's body, and `is_help` is the model's opinion of its type."""
    body = body_of(post)
    normalised, written = normalise(body), _WORD.findall(MENTION.sub(" ", LINK.sub(" ", body)))
    words = [without_accents(word.casefold()) for word in written]
    rare = {word for word, spelt in zip(words, written, strict=True) if spelt.casefold() not in common_words}
    tagged = " ".join(body[span.start : span.end] for span in spans if span.label == "place")
    places = set(_WORD.findall(without_accents(tagged.casefold()))) | set(filter(_DIRECTIONS.fullmatch, words))
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if after in _AFTER_A_PLACE and word in rare or before in _BEFORE_A_PLACE and word in rare and body.isascii():
            places.add(word)
    content, numbers = frozenset(words) - STOP_WORDS, sorted(numbers_in(normalised))
    # With nothing to pin it to, "the water is coming in" may be about anyone's house.
    is_personal = not (places or numbers or "://" in post)
    if is_help or is_personal or may_be_a_call(post, normalised) or has_phone(post):
        return Claim(0, content, frozenset(), frozenset())
    plain = without_accents(LINK.sub(" ", normalised))
    senses = [bool(sense.search(plain)) for sense in _SENSES]
    return Claim(hash64(f"{numbers} {senses} {'?' in plain}") or 1, content, content & places, content & rare)
