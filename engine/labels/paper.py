"""Coche et al. (2020) as published, weaknesses included: one radius, the last label wins, and no context."""

from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from engine.encoder.models import PAPER_BERT, fetch_model, find_intact_model
from engine.encoder.weights import load_pretrained, map_weights
from engine.errors import WatchfloorError
from engine.labels.lexicon import NONE, Lexicon
from engine.labels.spans import Span
from engine.labels.spread import unit_rows
from engine.labels.words import HASHTAG, WORD, caseless, split
from engine.progress import Progress, silent
from engine.text.words import carries_meaning

PAPER_RADIUS = 0.55
_RARE_COUNT = 5
"""The paper keeps the words that appear more than this many times."""


def label_as_paper(
    texts: Sequence[str],
    lexicon: Lexicon,
    radius: float = PAPER_RADIUS,
    models: Path | None = None,
    progress: Progress = silent,
) -> list[list[Span]]:
    """Each text's one-word spans. Fetches multilingual BERT if it is not on this machine."""
    if not 0 < radius <= 1:
        raise WatchfloorError(f"A radius of {radius:g} is out of range. Give a similarity above 0 and up to 1.")
    posts = [[word for word in split(text) if word.kind in (WORD, HASHTAG)] for text in texts]
    counts = Counter(caseless(word.text) for words in posts for word in words)
    seeds = {word: label for word, label in lexicon.words.items() if label != NONE and len(split(word)) == 1}
    frequent = [
        word for word, count in counts.items() if count > _RARE_COUNT and word != "rt" and carries_meaning(word)
    ]
    words = list(dict.fromkeys([*seeds, *frequent]))
    folder = find_intact_model(PAPER_BERT, models) or fetch_model(PAPER_BERT, models, progress)
    labels = propagate(seeds, words, _bert_vectors(words, folder), radius)
    return [
        [Span(w.start, w.end, labels[caseless(w.text)]) for w in post if caseless(w.text) in labels] for post in posts
    ]


def propagate(seeds: dict[str, str], words: Sequence[str], vectors: np.ndarray, radius: float) -> dict[str, str]:
    """Each seed in turn labels every word within the radius, other seeds too. `words` includes the seeds.

    The paper calls the radius a Euclidean distance, but its Table 2 widens as it falls, so it is a floor on the cosine.
    """
    units = unit_rows(vectors)
    rows = {word: row for row, word in enumerate(words)}
    labels = {}
    for seed, label in seeds.items():
        labels[seed] = label
        labels.update((words[row], label) for row in np.flatnonzero(units @ units[rows[seed]] >= radius).tolist())
    return labels


def _bert_vectors(words: Sequence[str], folder: Path) -> np.ndarray:
    """The mean of each word's pieces in BERT's embedding table, or zeros if the tokenizer knows none of them."""
    tokenizer = load_pretrained("BertTokenizer", folder)
    if find_spec("torch"):
        table = load_pretrained("BertModel", folder).get_input_embeddings().weight.detach().numpy()
    else:  # A plain install has no torch, and without it transformers loads tokenizers but not models.
        table = map_weights(folder)["bert.embeddings.word_embeddings.weight"]
    vectors = np.zeros((len(words), table.shape[1]), np.float32)
    for row, word in enumerate(words):
        pieces = tokenizer.encode(word, add_special_tokens=False)
        if known := [piece for piece in pieces if piece != tokenizer.unk_token_id]:
            vectors[row] = table[known].mean(axis=0)
    return vectors
