"""The columns that hold each text's reported counts, a row for each count."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.corpus.columns import mask_of, pack_strings
from engine.text.count_words import CUES
from engine.text.counts import KINDS, MEASURES, QUALIFIERS, counts_in
from engine.text.words import body_of


def count_columns(
    texts: Sequence[str], first_text: int, tokens: np.ndarray, token_ends: np.ndarray, words: Mapping[str, int]
) -> dict[str, np.ndarray]:
    """`tokens` has the word numbers of `texts`, so that only the few texts with a word such as "dead" are parsed."""
    cued = np.flatnonzero(mask_of([words[cue] for cue in CUES if cue in words], len(words))[tokens])
    candidates = np.unique(np.searchsorted(token_ends, cued, "right")).tolist()
    found = [(first_text + at, count) for at in candidates for count in counts_in(body_of(texts[at]))]
    codes = [(MEASURES.index(c.measure), KINDS.index(c.kind), QUALIFIERS.index(c.qualifier)) for _, c in found]
    return {
        "count_text": np.array([text for text, _ in found], np.int32),
        "count_codes": np.array(codes, np.uint8).reshape(-1, 3),
        "count_range": np.array([(count.low, count.value) for _, count in found], np.float64).reshape(-1, 2),
        "count_phrase": np.array([count.phrase for _, count in found], np.uint32),
        "count_names": pack_strings(f"{count.where}\t{count.names}" for _, count in found),
    }
