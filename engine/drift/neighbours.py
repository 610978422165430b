"""The seed's neighbours by the company they keep.

A word's similarity is the share of recent texts with the seed that hold it, less a part of the share that it had
earlier in the day, and marked down where it is as much at home in other texts.

There is no training and no chance, and an hour depends only on the posts of a bounded window that ends with it.
"""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.corpus.accounts import within_share
from engine.corpus.columns import mask_of
from engine.corpus.corpus import Corpus
from engine.drift.hours import NEIGHBOURS, THIN_BELOW, Hour, Neighbour, Rise
from engine.drift.rises import importance, surprise, varied
from engine.drift.timeline import Timeline
from engine.relevance.match import Match

WINDOW = 7
"""Buckets that a bucket's neighbours come from, itself included."""
_DECAY = 0.85
_MEMORY = 24
# These were chosen together on three events, by how well the halves of each agree about an hour and no other.
_FAMILIARITY_COST = 0.35
_EXCLUSIVENESS_POWER = 0.3
_PRIOR_TEXTS = 30
_FEWEST_TEXTS = 2
# One account counts for at most one of a bucket's texts, or one in this many.
_TEXTS_PER_SHARE = 200
# A surge is at least this many texts, and this many times what the earlier buckets led one to expect.
_SURGE_TEXTS = 5
_SURGE_RATIO = 5
# A surge in this share of a bucket is listed at once, however much the busier buckets before it outweigh it.
_SURE_SHARE = 0.12
# Only this many risen words are compared text by text, so that a busy hour stays quick.
_MOST_COMPARED = 100


@dataclass(frozen=True)
class Tally:
    """What one bucket's fresh texts say."""

    basis: int
    """A checksum of the posts that it depends on."""
    seed_texts: int
    terms: np.ndarray
    texts: np.ndarray
    """Texts that hold each term."""
    texts_with_seed: np.ndarray
    words: np.ndarray
    """Every word used beside the seed, repeats included."""
    owners: np.ndarray
    """For each of `words`, which of the bucket's texts it is in."""


class Drift:
    def __init__(self, corpus: Corpus, match: Match, timeline: Timeline, earlier: "Drift | None" = None) -> None:
        """`earlier`, for the same seed and bucket before the corpus grew, saves counting unchanged hours again."""
        self.corpus, self.timeline = corpus, timeline
        self._with_seed = match.full
        self._telling = corpus.vocabulary.telling & ~mask_of(match.words, len(corpus.vocabulary.words))
        self._kept: dict[int, Tally] = {**earlier._kept, **earlier._tallies} if earlier else {}
        self._tallies: dict[int, Tally] = {}
        self._hours: dict[int, tuple[list[int], Hour]] = dict(earlier._hours) if earlier else {}

    def hour(self, start: int) -> Hour:
        return self._unmarked(start).after(self._unmarked(self.timeline.shifted(start, -1)))

    def history(self, term: str, starts: list[int]) -> list[int]:
        """In each of these buckets, how many fresh texts hold both a term and the seed."""
        number = self.corpus.vocabulary.terms.index(term)
        return [int(tally.texts_with_seed[tally.terms == number].sum()) for tally in map(self._tally, starts)]

    def latest_telling(self) -> int:
        """The position of the last bucket with enough of the seed to show, or else the last with the most."""
        volumes = self.timeline.volumes(self._with_seed[self.corpus.post_text])
        return int(np.flatnonzero(volumes >= min(THIN_BELOW, volumes.max()))[-1])

    def _window(self, start: int) -> list[Tally]:
        return [self._tally(self.timeline.shifted(start, -age)) for age in range(_MEMORY)]

    def _unmarked(self, start: int) -> Hour:
        posts = len(self.timeline.posts_in(start))
        if not posts:
            return Hour(start, 0, 0)
        window = self._window(start)
        basis = [tally.basis for tally in window]
        if start not in self._hours or self._hours[start][0] != basis:
            hour = Hour(start, posts, window[0].seed_texts, self._neighbours(window), risen=self._risen(window))
            self._hours[start] = basis, hour
        return self._hours[start][1]

    def _similarities(self, window: list[Tally]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Terms seen beside the seed, their similarity, and in how many texts they were."""
        texts, together, support, before = np.zeros((4, len(self.corpus.vocabulary.terms)))
        seed = 0.0
        for age, tally in enumerate(window[:WINDOW]):
            texts[tally.terms] += _DECAY**age * tally.texts
            together[tally.terms] += _DECAY**age * tally.texts_with_seed
            support[tally.terms] += tally.texts_with_seed
            seed += _DECAY**age * tally.seed_texts
        for tally in window[WINDOW:]:
            before[tally.terms] += tally.texts_with_seed
            texts[tally.terms] += tally.texts
        terms = np.flatnonzero(support >= _FEWEST_TEXTS)
        share = together[terms] / seed
        familiar = before[terms] / (sum(tally.seed_texts for tally in window[WINDOW:]) + _PRIOR_TEXTS)
        exclusive = ((together[terms] + before[terms]) / texts[terms]) ** _EXCLUSIVENESS_POWER
        # The root changes no order. It spreads the values over 0 to 1, as a cosine's are.
        return terms, np.sqrt((share - _FAMILIARITY_COST * np.minimum(share, familiar)) * exclusive), support[terms]

    def _neighbours(self, window: list[Tally]) -> tuple[Neighbour, ...]:
        terms, similarity, support = self._similarities(window)
        names = self.corpus.vocabulary.terms
        recent = window[:WINDOW]
        now = np.zeros(len(names))
        now[recent[0].terms] = recent[0].texts_with_seed
        surging = _surges(recent, now[terms], support)
        claim = similarity + (surging & (now[terms] >= _SURE_SHARE * recent[0].seed_texts))
        # Ties go by spelling, because term numbers depend on the order in which files arrived.
        reaching = np.flatnonzero(claim >= np.sort(claim)[-NEIGHBOURS:][:1])
        best = sorted(reaching, key=lambda n: (-claim[n], names[terms[n]]))[:NEIGHBOURS]
        best.sort(key=lambda n: -similarity[n])
        uses = np.bincount(np.concatenate([tally.words for tally in recent]), minlength=len(self._telling))
        return tuple(
            Neighbour(word, names[terms[n]], float(similarity[n]), surging=bool(surging[n]))
            for n, word in zip(best, self.corpus.spellings(terms[best], uses), strict=True)
        )

    def _risen(self, window: list[Tally]) -> tuple[Rise, ...]:
        latest, names = window[0], self.corpus.vocabulary.terms
        recent, ever = np.zeros((2, len(names)))
        texts_before = 0.0
        for age, tally in enumerate(window[1:]):
            recent[tally.terms] += _DECAY**age * tally.texts_with_seed
            ever[tally.terms] += tally.texts_with_seed
            texts_before += _DECAY**age * tally.seed_texts
        said = latest.texts_with_seed > 0
        terms, now = latest.terms[said], latest.texts_with_seed[said]
        exclusive = (now / latest.texts[said]) ** _EXCLUSIVENESS_POWER
        claim = surprise(now, latest.seed_texts, recent[terms], texts_before) * exclusive
        if latest.seed_texts < THIN_BELOW:
            # So few texts seldom repeat a word, so one that is said for the second time in a day enters too.
            claim = np.maximum(claim, (ever[terms] == 1) * np.minimum(recent[terms], 1) * exclusive / 2)
        rose = np.flatnonzero(claim)
        uses = np.bincount(latest.words, minlength=len(self._telling))
        words = dict(zip(rose.tolist(), self.corpus.spellings(terms[rose], uses), strict=True))
        claim[rose] *= importance(words.values())
        ranked = sorted(words, key=lambda n: (-claim[n], names[terms[n]]))[:_MOST_COMPARED]
        used = self.corpus.vocabulary.word_term[latest.words]
        best = islice(varied((n, set(latest.owners[used == terms[n]].tolist())) for n in ranked), NEIGHBOURS)
        return tuple(
            Rise(words[n], names[terms[n]], int(now[n]), "new" if ever[terms[n]] < _FEWEST_TEXTS else "rising")
            for n in best
        )

    def _tally(self, start: int) -> Tally:
        if start not in self._tallies:
            before = self.timeline.posts(self.timeline.shifted(start, 1 - WINDOW), start)
            posts = self.timeline.posts_in(start)
            rows = self.corpus.post_row
            basis = hash((len(posts), len(before), int(rows[posts].sum()), int(rows[before].sum())))
            kept = self._kept.get(start)
            self._tallies[start] = kept if kept and kept.basis == basis else self._count(posts, before, basis)
        return self._tallies[start]

    def _count(self, posts: np.ndarray, before: np.ndarray, basis: int) -> Tally:
        corpus = self.corpus
        wording = corpus.columns["text_wording"]
        posts = posts[np.lexsort((corpus.post_author[posts], corpus.text_key[corpus.post_text[posts]]))]
        wordings, first = np.unique(wording[corpus.post_text[posts]], return_index=True)
        posts = posts[first[~_among(wordings, wording[corpus.post_text[before]])]]
        if corpus.has_several_accounts:
            posts = posts[within_share(corpus.post_author[posts], max(1, len(posts) // _TEXTS_PER_SHARE))]
        texts = corpus.post_text[posts]

        words, owner = corpus.tokens_of(texts)
        words, owner = words[self._telling[words]], owner[self._telling[words]]
        with_seed = self._with_seed[texts]
        pairs = np.sort(corpus.vocabulary.word_term[words].astype(np.int64) << 32 | owner)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        terms, which, counts = np.unique(pairs >> 32, return_inverse=True, return_counts=True)
        beside = np.bincount(which[with_seed[pairs & 0xFFFFFFFF]], minlength=len(terms))
        small_terms, texts_with, texts_beside = np.array([terms, counts, beside], np.int32)
        words, owner = words[with_seed[owner]], owner[with_seed[owner]].astype(np.int32)
        return Tally(basis, int(with_seed.sum()), small_terms, texts_with, texts_beside, words, owner)


def _among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As np.isin, which is several times slower on 64-bit keys."""
    others = np.sort(others)
    return np.searchsorted(others, values, "right") > np.searchsorted(others, values)


def _surges(recent: list[Tally], now: np.ndarray, support: np.ndarray) -> np.ndarray:
    """For terms with these counts beside the seed, in the newest bucket and in all: which have leapt."""
    earlier_texts = sum(tally.seed_texts for tally in recent[1:])
    expected = recent[0].seed_texts * (support - now + 1) / max(1, earlier_texts)
    return (now >= _SURGE_TEXTS) & (now >= _SURGE_RATIO * expected) & (earlier_texts >= THIN_BELOW)
