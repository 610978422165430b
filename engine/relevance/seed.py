"""What the operator is looking for."""

import re
from dataclasses import dataclass

from engine.errors import WatchfloorError
from engine.text.safety import one_line
from engine.text.words import split_words

LONGEST_SEED = 500
_PIECE = re.compile(r'([-!]?)(?:["“”]([^"“”]*)["“”]?|([^\s,，、"“”]+))|([,，、])')


@dataclass(frozen=True)
class Seed:
    """`irma flood, "storm surge" -football`: commas part alternatives, quotes bind a phrase, a minus excludes."""

    text: str
    alternatives: tuple[tuple[str, ...], ...]
    """Each is words and phrases that belong together. Holding all is a full match, and holding some a partial one."""
    excluded: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Seed":
        text = one_line(text)
        if len(text) > LONGEST_SEED:
            raise WatchfloorError(f"A seed may be {LONGEST_SEED} characters long; this one has {len(text)}.")
        groups: list[list[str]] = [[]]
        excluded = []
        for minus, phrase, word, comma in _PIECE.findall(text):
            piece = (phrase or word).strip()
            if comma or word == "OR":
                groups.append([])
            elif not split_words(piece.lstrip("@")):
                continue
            elif minus:
                excluded.append(piece)
            elif word.startswith("#"):
                groups.insert(-1, [piece])
            else:
                groups[-1].append(piece)
        if not any(groups):
            raise WatchfloorError("The seed needs a word, phrase or hashtag to look for, such as: flood")
        return cls(text, tuple(tuple(group) for group in groups if group), tuple(excluded))

    @property
    def meaning(self) -> str:
        """The seed as a sentence for the encoder."""
        return ", ".join(" ".join(group) for group in self.alternatives)
