"""Posts in, an answer out, with nothing left on disk. The one-shot commands are thin layers over this."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from engine.corpus.accounts import spaced_out
from engine.corpus.columns import Columns, joined
from engine.corpus.corpus import Corpus
from engine.corpus.indexer import index_posts
from engine.errors import WatchfloorError
from engine.post import Post
from engine.progress import Progress, silent
from engine.relevance.settings import ENCODED_BY_DEFAULT, Word2VecSettings
from engine.relevance.word2vec import train_word2vec
from engine.snapshot.word_vectors import WordVectors
from engine.text.words import body_bounds, body_of

if TYPE_CHECKING:
    from engine.drift.hours import Hour
    from engine.drift.timeline import Timeline
    from engine.encoder.encoder import Encoder
    from engine.labels.lexicon import Lexicon
    from engine.labels.spans import Span
    from engine.relevance.seed import Seed
    from engine.triage.survey import Survey


class Ranked(NamedTuple):
    post: Post
    score: float
    copies: int
    """How many posts the row stands for."""


class Analysis:
    """Each answer imports only what it needs, since start-up is much of a small job's time."""

    def __init__(
        self,
        posts: Iterable[Post],
        settings: Word2VecSettings | None = None,
        models: Path | None = None,
        progress: Progress = silent,
        warn: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.posts = list(posts)
        self._settings = settings or Word2VecSettings()
        self._models, self._progress, self._warn = models, progress, warn

    @cached_property
    def corpus(self) -> Corpus:
        return index_posts(self._reported(self.posts, "indexing"))

    @cached_property
    def word_vectors(self) -> WordVectors | None:
        return train_word2vec(self.corpus, self._settings, progress=self._progress)

    @cached_property
    def encoder(self) -> "Encoder | None":
        from engine.encoder.encoder import Encoder

        try:
            return Encoder.load(self._models, progress=self._progress)
        except WatchfloorError as error:
            self._warn(f"{error} Going on without the encoder, so results are weaker.")
            return None

    def survey(
        self, seed: "Seed", method: str = "auto", by: str = "relevance", encode: int | None = ENCODED_BY_DEFAULT
    ) -> "Survey":
        """Every text scored. `encode` bounds how many the encoder reads; None lifts the bound."""
        from engine.snapshot.snapshot import Snapshot
        from engine.triage.survey import Search, Survey

        search = Search(Snapshot(self.corpus, self.word_vectors), seed)
        if (method == "auto" or by == "urgency") and self.posts and encode != 0 and self.encoder:
            from engine.pipeline.encoder_pass import encode_texts, next_to_encode
            from engine.relevance.urgent_first import urgency_log_odds
            from engine.snapshot.encodings import Encodings

            corpus, phrase = self.corpus, self.encoder.vectors([seed.meaning])[0].tolist()
            most = min(encode or corpus.text_count, corpus.text_count)
            parts: list[Columns] = []
            # What the first third teaches chooses the rest.
            for target in (most,) if most == corpus.text_count else (most // 3 + 1, most):
                priorities = [
                    search.ranker.encoding_priority(),
                    *[urgency_log_odds(search.snapshot)] * 2 * (by == "urgency"),
                ]
                done = search.snapshot.encoded_count
                texts = next_to_encode(search.snapshot, priorities, target - done)
                bodies = [body_of(self.posts[post].text) for post in corpus.first_post[texts]]
                for part in encode_texts(self.encoder, None, corpus, texts, bodies):
                    parts.append(part)
                    self._progress("encoding", done := done + len(part["text"]), most)
                snapshot = replace(search.snapshot, encodings=Encodings(joined(parts), corpus.text_count))
                search = Search(snapshot, seed, phrase)
        if search.shortfall:
            self._warn(search.shortfall)
        elif self.posts and method != "auto" and search.paper_vector is None:
            self._warn("The seed is too rare for Word2Vec, so posts are ordered by whether they hold it.")
        return Survey(search, method)

    def ranked(self, survey: "Survey", by: str = "relevance", top: int = 20) -> Iterator[Ranked]:
        """The best `top` stories, or with 0 every post."""
        from engine.triage.stories import posts_by_story, representative

        corpus = self.corpus
        if top:
            stories = survey.ordered(by)[:top].tolist()
            members = posts_by_story(corpus, stories)
            posts = np.array([representative(corpus, members[story]) for story in stories], int)
            scores, copies = survey.story_scores(by)[stories], corpus.copies[stories]
        else:
            scores = (survey.urgency if by == "urgency" else survey.relevance)[corpus.post_text]
            posts = np.argsort(-scores, kind="stable")
            posts = spaced_out(posts, corpus.post_author[posts])
            scores, copies = scores[posts], np.ones(len(posts), int)
        scores = np.minimum.accumulate(scores)  # a row that was moved down takes the score of its new place
        return map(Ranked, map(self.posts.__getitem__, posts.tolist()), scores.tolist(), copies.tolist())

    def drift(self, seed: "Seed", timeline: "Timeline", method: str = "auto") -> Iterator["Hour"]:
        from engine.drift.neighbours import Drift
        from engine.drift.paper import paper_drift
        from engine.relevance.match import find_seed, shortfall

        match = find_seed(self.corpus, seed)
        if advice := shortfall(self.corpus, seed, match):
            self._warn(advice)
        if left_out := len(self.posts) - int(timeline.volumes().sum()):
            self._warn(f"{left_out:,} of {len(self.posts):,} posts have no believable date, and are left out.")
        if method == "paper":
            return paper_drift(self.corpus, match, timeline, self._settings, self._progress)
        return map(Drift(self.corpus, match, timeline).hour, timeline.starts)

    def labels(self, lexicon: "Lexicon") -> Iterator[list["Span"]]:
        """Each post's spans. The encoder reads each distinct body once."""
        from engine.labels.labeller import Labeller
        from engine.labels.spread import nearest_seeds, vocabulary
        from engine.labels.storms import storm_names
        from engine.labels.tagger import Tagger

        tagged: dict[str, list[Span]] = {}
        neighbours = []
        if self.posts and self.encoder:
            bodies, tagger = list(dict.fromkeys(body_of(post.text) for post in self.posts)), Tagger.load()
            storms = storm_names(bodies)
            for batch in self.encoder.batches(bodies):
                tagged.update(zip((bodies[row] for row in batch.rows), tagger.tag(bodies, batch, storms), strict=True))
                self._progress("labelling", len(tagged), len(bodies))
            if lexicon.overrides:
                words, vectors = vocabulary(bodies), self.encoder.vectors
                neighbours = nearest_seeds(lexicon, vectors(list(lexicon.words)), words, vectors(words))
        labeller = Labeller(lexicon, neighbours)
        for post in self.posts:
            start, end = body_bounds(post.text)
            spans = tagged.get(post.text[start:end])
            moved = spans and [span._replace(start=span.start + start, end=span.end + start) for span in spans]
            yield labeller.spans(post.text, moved)

    def _reported(self, posts: list[Post], doing: str) -> Iterator[Post]:
        for start in range(0, len(posts), 10_000):
            self._progress(doing, start, len(posts))
            yield from posts[start : start + 10_000]
