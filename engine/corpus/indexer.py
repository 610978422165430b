"""Turning posts into the append-only columns that a `Corpus` reads."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import chain
from zlib import crc32

import numpy as np

from engine.corpus.columns import Columns, pack_strings
from engine.corpus.corpus import DELETED, HAS_LINK, HAS_POSITION, NO_TIME, NOT_STORED, REPOST, Corpus
from engine.corpus.stories import Stories, StoryKeys, source_of
from engine.post import Post
from engine.text.contacts import has_phone
from engine.text.hashing import hash64
from engine.text.wordings import WordingKeys, Wordings
from engine.text.words import body_bounds, content_words, normalise, stem

INDEX_LAYOUT = 2
"""Raise it with any change to the columns or to what they mean. A stored index of another layout is built again."""

# Each column's type, by its `array` code. See `Corpus` for what they hold.
_TYPES = {
    "post_row": "q",
    "post_text": "i",
    "post_time": "q",
    "post_author": "I",
    "post_flags": "B",
    "guess_row": "q",
    "guess_kind": "B",
    "guess_arrival": "q",
    "details_row": "q",
    "text_key": "q",
    "token_end": "q",
    "normalised_end": "q",
    "tokens": "i",
    "word_term": "i",
    "gone": "q",
}


def author_key(author: str | None) -> int:
    return crc32(author.lower().encode()) if author else 0


class _Vocabulary(dict[str, tuple[int, ...]]):
    """Word numbers for each run of non-space characters. Runs repeat, so each is cleaned and stemmed once."""

    def __init__(self, known: Corpus | None) -> None:
        super().__init__()
        self.words = {word: n for n, word in enumerate(known.vocabulary.words)} if known else {}
        self.terms = {term: n for n, term in enumerate(known.vocabulary.terms)} if known else {}
        self.new_words: list[str] = []
        self.new_terms: list[str] = []
        self.new_word_terms: list[int] = []

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        if len(self) > 300_000:
            self.clear()
        self[chunk] = numbers = tuple(map(self._number, content_words(chunk)))
        return numbers

    def _number(self, word: str) -> int:
        if word not in self.words:
            self.words[word] = len(self.words)
            self.new_words.append(word)
            term = stem(word)
            if term not in self.terms:
                self.terms[term] = len(self.terms)
                self.new_terms.append(term)
            self.new_word_terms.append(self.terms[term])
        return self.words[word]


class Indexer:
    """Numbers texts, words and stories in order of arrival, so that new posts only ever add to the columns."""

    def __init__(self, known: Corpus | None = None) -> None:
        self.known = known
        """All that was indexed so far. Set it again after each `add` whose columns were kept."""
        self._vocabulary = _Vocabulary(known)
        self._wordings, self._stories = Wordings(self._normalised_text), Stories()
        self._first_like, self._manners = array("i"), array("B")
        self._texts: dict[int, int] = {}
        self._new_normalised: list[str] = []
        self._new_whole: list[str] = []
        self._new_posts: list[tuple[Post, int]] = []
        if known:
            self._texts = {key: n for n, key in enumerate(known.text_key.tolist())}
            self._first_like.extend(known.columns["text_first_like"].tolist())
            self._manners.extend(known.columns["text_manner"].tolist())
            stored = (known.columns[name].tolist() for name in ("text_wording", "text_opening"))
            for text, (first, *keys) in enumerate(zip(self._first_like, *stored, strict=True)):
                self._wordings.remember(text, first, WordingKeys(*keys))
            for story_keys in zip(*known.columns["story_keys"].T.tolist(), strict=True):
                self._stories.remember(story_keys)

    def add(self, posts: Iterable[tuple[int, Post]], gone: Sequence[int] = ()) -> Columns:
        """What to append for these posts, given with rising row numbers, and for rows that were withdrawn."""
        return self.add_words(posts, gone) | self.match_wordings() | self.fold_stories()

    def add_words(self, posts: Iterable[tuple[int, Post]], gone: Sequence[int] = ()) -> Columns:
        """The first step of `add`, which is all that Word2Vec needs."""
        new = {name: array(code) for name, code in _TYPES.items()}
        new["gone"].extend(gone)
        self._new_normalised, self._new_whole, self._new_posts, details = [], [], [], []
        for row, post in posts:
            start, end = body_bounds(post.text)
            body = post.text[start:end]
            key = hash64(body)
            if key not in self._texts:
                self._add_text(new, key, body, post.text)
            new["post_row"].append(row)
            new["post_text"].append(self._texts[key])
            new["post_time"].append(NO_TIME if post.created_at is None else post.created_at)
            new["post_author"].append(author_key(post.author))
            flags = REPOST * (start > 0) + HAS_LINK * ("://" in post.text) + DELETED * post.deleted
            new["post_flags"].append(flags if post.latitude is None else flags + HAS_POSITION)
            self._new_posts.append((post, self._texts[key]))
            if post.time_guess or post.created_at is None:
                new["guess_row"].append(row)
                new["guess_kind"].append(post.time_guess)
                new["guess_arrival"].append(post.arrived_at or NOT_STORED)
            if post.details:
                new["details_row"].append(row)
                details.append(normalise(post.details))

        vocabulary = self._vocabulary
        new["word_term"].extend(vocabulary.new_word_terms)
        columns = {name: np.asarray(values) for name, values in new.items()}
        columns["words"], columns["terms"] = pack_strings(vocabulary.new_words), pack_strings(vocabulary.new_terms)
        vocabulary.new_words, vocabulary.new_terms, vocabulary.new_word_terms = [], [], []
        columns["details"] = pack_strings(details)
        columns["normalised"] = pack_strings(self._new_normalised)
        columns["normalised_end"] = np.flatnonzero(columns["normalised"] == ord("\n")) + 1
        if self.known:
            columns["normalised_end"] += len(self.known.columns["normalised"])
            columns["token_end"] += len(self.known.tokens)
        return columns

    def match_wordings(self) -> Columns:
        """The second step of `add`."""
        numbers = range(len(self._texts) - len(self._new_normalised), len(self._texts))
        placed = map(self._wordings.place, numbers, self._new_normalised, self._new_whole)
        first_like, wordings, openings, manners = np.fromiter(placed, (np.int64, 4), len(numbers)).T
        self._first_like.extend(first_like.tolist())
        self._manners.extend(manners.tolist())
        return {
            "text_first_like": first_like.astype(np.int32),
            "text_wording": wordings,
            "text_opening": openings,
            "text_manner": manners.astype(np.uint8),
        }

    def fold_stories(self) -> Columns:
        """The third step of `add`."""
        post_story, story_text, story_author, story_keys = array("i"), array("i"), array("I"), array("q")
        for post, text in self._new_posts:
            first = self._first_like[text]
            story, keys = self._stories.place(post, first, self._manners[first])
            post_story.append(story)
            if keys:
                story_text.append(text)
                story_author.append(author_key(source_of(post)))
                story_keys.extend(keys)
        return {
            "post_story": np.asarray(post_story),
            "story_text": np.asarray(story_text),
            "story_author": np.asarray(story_author),
            "story_keys": np.asarray(story_keys).reshape(-1, len(StoryKeys._fields)),
            "text_has_phone": np.fromiter(map(has_phone, self._new_whole), bool, len(self._new_whole)),
        }

    def _add_text(self, new: dict[str, array], key: int, body: str, whole_post: str) -> None:
        self._texts[key] = len(self._texts)
        self._new_normalised.append(normalise(body))
        self._new_whole.append(whole_post)
        new["text_key"].append(key)
        new["tokens"].extend(chain.from_iterable(map(self._vocabulary.__getitem__, whole_post.split())))
        new["token_end"].append(len(new["tokens"]))

    def _normalised_text(self, text: int) -> str:
        if self.known and text < self.known.text_count:
            return self.known.normalised_text(text)
        return self._new_normalised[text - (self.known.text_count if self.known else 0)]


class _StoriesOnDemand(dict[str, np.ndarray]):
    """Columns whose stories are folded when first asked for. That is a third of indexing, and often not needed."""

    def __init__(self, posts: Iterable[Post]) -> None:
        indexer = Indexer()
        super().__init__(indexer.add_words(enumerate(posts)))
        self._steps = [indexer.match_wordings, indexer.fold_stories]

    def __missing__(self, name: str) -> np.ndarray:
        self.update(self._steps.pop(0)())
        return self[name]


def index_posts(posts: Iterable[Post]) -> Corpus:
    """A corpus held in memory, whose rows are positions in `posts`."""
    return Corpus(_StoriesOnDemand(posts))
