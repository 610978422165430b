"""From a post's text to the encoder's tokens, each with its place in that text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_TOKENS = 384
"""Longer posts are cut here. Even 280 characters of Chinese or emoji, at a token each, fit with room to spare."""
MAX_CHARACTERS = 16 * MAX_TOKENS
"""The tokenizer reads a whole text before it cuts, so a huge one is cut first."""

_NOISE = re.compile(r"^\s*RT @\w+:?|(?i:https?://|\bpic\.twitter\.com/)[!-~]*|(?<![A-Za-z0-9])@\w+|[#_\ud800-\udfff]")


class Tokens(NamedTuple):
    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]


def blank_noise(text: str) -> str:
    """The text with spaces over links, "RT @name:", mentions, '#' and '_', so that every offset still holds."""
    return _NOISE.sub(lambda noise: " " * len(noise[0]), text)


def token_mask(posts: Sequence[NDArray[np.int32]]) -> NDArray[np.bool_]:
    """Where the tokens are when these posts are padded to the longest."""
    lengths = np.array([len(ids) for ids in posts])
    return np.arange(lengths.max()) < lengths[:, None]


class PostTokenizer:
    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        # A post that contains "</s>" or "<mask>" is only text.
        self._tokenizer.encode_special_tokens = True

    def split(self, texts: Sequence[str]) -> list[Tokens]:
        """Each text's tokens, between a start and an end token whose offsets are (0, 0)."""
        encodings = (self._tokenizer.encode(blank_noise(text[:MAX_CHARACTERS])) for text in texts)
        return [Tokens(np.array(each.ids, np.int32), np.array(each.offsets, np.int32)) for each in encodings]
