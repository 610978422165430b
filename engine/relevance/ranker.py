"""The `auto` ranker: learn what the posts with the seed have in common, and find it in the posts without.

Each stage adds evidence: the words beside the seed at once, the paper's score when Word2Vec has trained, and meaning
as the encoder reaches each text. Every part is scaled to unit spread, so one set of weights serves any event.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from engine.clock import HOUR
from engine.corpus.accounts import FREE_ROWS, within_share
from engine.corpus.columns import best_first, spread_sample
from engine.corpus.corpus import Corpus
from engine.relevance.feedback import learn
from engine.relevance.match import Match
from engine.relevance.paper import seed_vector
from engine.relevance.sample import Sample, Scorer
from engine.snapshot.snapshot import Snapshot
from engine.urgency.heads import disaster_likeness

# Weights relative to the encoder's, which is 1. Each is from the middle of a wide range of values that scored about
# equally on three CrisisLexT6 events.
_WORDS = 0.6
_PAPER = 0.3
_DISASTER = 0.6
_TIMING = 0.4
_SEED = 3.0
_WORD_SMOOTHING = 60
_TIME_SMOOTHING = 20
_SHARPNESS = 8
# With fewer matches than this, similarity to the seed's own encoder vector is added, with up to this weight.
_ENOUGH_MATCHES = 20
_PHRASE = 4.0
_NEAREST_TO_PHRASE = 10
_SAMPLE = 6000
_FEWEST_ENCODED = 8


@dataclass(frozen=True)
class Ranking:
    log_odds: np.ndarray
    """For each text. Zero lies midway between the posts with the seed and the rest."""
    term_weights: np.ndarray
    """How much each term counted for."""


class Ranker:
    """Fitted once for a snapshot and seed.

    A new verdict then needs only a small correction to be fitted, and one pass over the texts.
    """

    def __init__(self, snapshot: Snapshot, match: Match, phrase: Sequence[float] | None = None) -> None:
        """`phrase` is the encoder's vector for the seed itself."""
        self._snapshot, self._match = snapshot, match
        corpus, encodings = snapshot.corpus, snapshot.encodings
        examples = match.strength.copy()
        scarcity = max(0.0, 1 - np.count_nonzero(match.full) / _ENOUGH_MATCHES)
        self._phrase = np.array(phrase, np.float32) if phrase and scarcity else None
        self._phrase_weight = _PHRASE * scarcity
        if encodings and self._phrase is not None:
            most = min(_NEAREST_TO_PHRASE, len(encodings.texts) // 10 + 1)
            nearest = encodings.texts[best_first(encodings.vectors @ self._phrase, most)]
            examples[nearest] = np.maximum(examples[nearest], scarcity * ~match.excluded[nearest])

        parts = [
            spread_sample(np.arange(corpus.text_count), _SAMPLE),
            spread_sample(np.flatnonzero(examples > 0.2), _SAMPLE // 3),
        ]
        if encodings:  # enough of the sample must have vectors, however few texts do
            parts.append(spread_sample(encodings.texts, _SAMPLE - int(np.sum(encodings.rows[parts[0]] >= 0))))
        self._sample = Sample(snapshot, _one_of_each_template(corpus, np.concatenate(parts)))
        self._period = _periods(corpus)
        self._fit(examples[self._sample.texts].astype(float))

    def ranking(self, verdicts: Mapping[int, bool] | None = None) -> Ranking:
        """`verdicts` says of some texts whether they are relevant, oldest first."""
        snapshot, sample = self._snapshot, self._sample
        scorer = self._scorer
        if verdicts:
            texts = np.fromiter(verdicts, int)
            before = (Sample(snapshot, texts).scores(scorer) + self._context(texts) - self._boundary) * self._slope
            mean_vector = None if sample.vectors is None else sample.weights @ sample.vectors
            terms, direction = learn(snapshot, verdicts, before, mean_vector)
            if direction is not None and scorer.direction is not None:
                direction = scorer.direction + direction / self._slope
            else:
                direction = scorer.direction
            scorer = sample.scorer(scorer.term_weights + terms / self._slope, direction)
        log_odds = (scorer.scores(snapshot) + self._context(slice(None)) - self._boundary) * self._slope
        if self._match.excluded.any():
            log_odds[self._match.excluded] = log_odds.min() - 1
        stand_in = 0 if scorer.stand_in is None else scorer.stand_in
        return Ranking(log_odds, scorer.term_weights + stand_in)

    def encoding_priority(self) -> np.ndarray:
        """Which texts to encode first: the likeliest to be relevant among those that do not contain the seed."""
        return self.ranking().log_odds - 2 * _SEED * self._slope * self._match.full

    def _context(self, texts: np.ndarray | slice) -> np.ndarray:
        return _SEED * self._match.strength[texts] + self._timing[self._period[texts]]

    def _fit(self, examples: np.ndarray) -> None:
        """Fit to the posts with the seed, fit again with similar posts added, and average the two fits.

        The second fit finds posts about the event that never name it. Used alone, it drifts to unrelated local talk.
        """
        sample = self._sample
        self._scorer = Scorer(np.zeros(sample.words.shape[1]))
        self._timing = np.zeros(self._period.max(initial=0) + 1, np.float32)
        self._boundary, self._slope = 0.0, 1.0
        if not examples.any():
            return
        # Keep the weights just below 1. Otherwise, if every post has the seed, the comparison with the other posts
        # divides by zero.
        examples = examples * (0.999 / max(0.5, examples.max()))
        sample.balance(sample.words @ self._word_contrast(examples) + _SEED * examples)
        fixed_terms, fixed_direction = self._fixed_evidence(examples)
        belief = examples
        fits = []
        for _ in range(2):
            fits.append(self._contrast(belief))
            terms, directions, timings = zip(*fits, strict=True)
            direction = None if fixed_direction is None else fixed_direction + np.mean(directions, 0)
            self._scorer = sample.scorer(fixed_terms + np.mean(terms, 0), direction)
            self._timing = np.mean(timings, 0).astype(np.float32)
            scores = sample.scores(self._scorer) + self._timing[self._period[sample.texts]]
            inside, outside = _median(scores, examples), _median(scores, 1 - examples)
            self._boundary, self._slope = (inside + outside) / 2, _SHARPNESS / max(inside - outside, 2.0)
            belief = np.maximum(examples, 0.999 * expit((scores - self._boundary) * self._slope))

    def _contrast(self, belief: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How likely-relevant texts differ from the rest in words, vectors and time.

        `belief` gives each sampled text's chance of being relevant.
        """
        sample, share = self._sample, belief.mean()
        direction = np.zeros(0)
        if sample.vectors is not None:
            direction = self._along(self._difference(belief) @ sample.vectors)

        periods, count = self._period[sample.texts], len(self._timing)
        believed = np.bincount(periods, belief, count) + _TIME_SMOOTHING * share
        timing = np.log(believed / (np.bincount(periods, minlength=count) + _TIME_SMOOTHING) / share)
        return _WORDS * self._word_contrast(belief), direction, _TIMING * timing.clip(-3, 1)

    def _word_contrast(self, belief: np.ndarray) -> np.ndarray:
        counts, share = self._sample.counts, belief.mean()
        inside, outside = counts.T @ belief / share, counts.T @ (1 - belief) / (1 - share)
        terms = np.log((inside + _WORD_SMOOTHING) / (outside + _WORD_SMOOTHING))
        vocabulary = self._snapshot.corpus.vocabulary
        terms[vocabulary.word_term[self._match.words]] = terms[vocabulary.word_term[~vocabulary.listable]] = 0
        return self._across_words(terms)

    def _fixed_evidence(self, examples: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The paper's score, the seed's own meaning, and likeness to any disaster."""
        corpus, model, sample = self._snapshot.corpus, self._snapshot.word_vectors, self._sample
        terms = np.zeros(sample.words.shape[1])
        if model and (seed := seed_vector(corpus, model, self._match)) is not None:
            terms += _PAPER * self._across_words(model.by_term(model.vectors @ seed, len(terms)))
        if sample.vectors is None or len(sample.vectors) < _FEWEST_ENCODED:
            return terms, None
        axes = np.eye(sample.vectors.shape[1], dtype=np.float32)
        disaster = self._along(disaster_likeness(axes) - disaster_likeness(axes[:1] * 0))
        # Likeness to a disaster counts only as far as it separates the seed's posts from the rest. It does not if the
        # rest are about another disaster, or if the seed is "football".
        fit = np.clip(self._difference(examples) @ (sample.vectors @ disaster), 0, 1)
        direction = _DISASTER * fit * disaster
        if self._phrase is not None:
            direction = direction + self._phrase_weight * self._along(self._phrase)
        return terms, direction

    def _across_words(self, terms: np.ndarray) -> np.ndarray:
        return terms / max(float((self._sample.words @ terms).std()), 1e-3)

    def _along(self, direction: np.ndarray) -> np.ndarray:
        return direction / max(self._sample.spread(direction), 1e-4)

    def _difference(self, belief: np.ndarray) -> np.ndarray:
        """Weights over the encoded texts that give the mean of the relevant ones minus the mean of the others."""
        weights = self._sample.weights
        inside = weights * belief[self._sample.encoded]
        if not inside.any():
            return inside
        return (inside / inside.sum() - (weights - inside) / (weights - inside).sum()).astype(np.float32)


def _one_of_each_template(corpus: Corpus, texts: np.ndarray) -> np.ndarray:
    """Keep one of the texts that start alike, and cap each account, so that a bot cannot dominate the sample."""
    openings = corpus.columns["text_opening"][texts]
    texts = np.sort(texts[np.unique(np.where(openings, openings, texts), return_index=True)[1]])
    authors = np.append(corpus.post_author, 0)[corpus.first_post[texts]]
    return texts[within_share(authors, max(FREE_ROWS, len(texts) // 20))] if corpus.has_several_accounts else texts


def _median(values: np.ndarray, weights: np.ndarray) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def _periods(corpus: Corpus) -> np.ndarray:
    """The two-hour period in which each text first came, counted from 1. Undated and absurdly dated texts share 0."""
    times = np.append(corpus.times.believed, 0)[corpus.first_post]
    first, last = corpus.period or (1, 0)
    periods = times // (2 * HOUR) - first // (2 * HOUR) + 1
    return np.where((times >= first) & (times <= last), periods, 0).astype(np.int32)
