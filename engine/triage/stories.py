"""Stories as the console and the reports show them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.corpus.columns import mask_of
from engine.corpus.corpus import NO_TIME, REPOST, Corpus
from engine.identity.versions import Version
from engine.labels.labeller import Labeller
from engine.labels.spans import Span
from engine.post import Post
from engine.snapshot.snapshot import Snapshot
from engine.text.words import body_bounds
from engine.triage.survey import Survey
from engine.urgency.kinds import KINDS
from engine.workspace.posts import PostStore


@dataclass(frozen=True)
class Story:
    number: int
    row: int
    """The store row of `post`."""
    post: Post
    """The original if it is held, and otherwise the first copy."""
    text: int
    copies: int
    authors: int
    """0 where the files name none."""
    first_seen: int | None
    last_seen: int | None
    spans: list[Span]
    kind: str | None
    """None until the encoder reaches it."""
    quoted: Post | None
    earlier: list[Version]
    """The versions of `post` that no longer stand."""


@dataclass(frozen=True)
class Reasons:
    stage: str
    words: list[str]
    """Those that carried it, strongest first."""
    holds_seed: bool


def spans_of(snapshot: Snapshot, labeller: Labeller, text: int, post: Post) -> list[Span]:
    tagged = snapshot.encodings.spans(text, body_bounds(post.text)[0]) if snapshot.encodings else None
    return labeller.spans(post.text, tagged)


def posts_by_story(corpus: Corpus, stories: Sequence[int]) -> dict[int, np.ndarray]:
    posts = np.flatnonzero(mask_of(list(stories), corpus.story_count)[corpus.post_story])
    posts = posts[np.argsort(corpus.post_story[posts], kind="stable")]
    numbers, starts = np.unique(corpus.post_story[posts], return_index=True)
    return dict(zip(numbers.tolist(), np.split(posts, starts[1:]), strict=False))


def describe(snapshot: Snapshot, store: PostStore, labeller: Labeller, numbers: Sequence[int]) -> dict[int, Story]:
    """These stories in the order given, leaving out any whose posts have gone."""
    corpus, encodings = snapshot.corpus, snapshot.encodings
    members = posts_by_story(corpus, numbers)
    faces = {number: face_of(corpus, posts) for number, posts in members.items()}
    stored = store.at([int(corpus.post_row[face]) for face in faces.values()])
    quoted = {
        post.id: post for post in store.with_ids([post.quote_of for post in stored.values() if post.quote_of]).values()
    }
    earlier = store.earlier_versions([post.id for post in stored.values()])
    stories = {}
    for number in numbers:
        if number not in faces or (row := int(corpus.post_row[faces[number]])) not in stored:
            continue
        posts, text = members[number], int(corpus.post_text[faces[number]])
        times = corpus.post_time[posts][corpus.post_time[posts] != NO_TIME]
        encoded = encodings.rows[text] if encodings else -1
        stories[number] = Story(
            number,
            row,
            stored[row],
            text,
            copies=len(posts),
            authors=len(set(corpus.post_author[posts].tolist()) - {0}),
            first_seen=int(times.min()) if len(times) else None,
            last_seen=int(times.max()) if len(times) else None,
            spans=spans_of(snapshot, labeller, text, stored[row]),
            kind=KINDS[encodings.kinds[encoded]] if encodings and encoded >= 0 else None,
            quoted=quoted.get(stored[row].quote_of or ""),
            earlier=earlier.get(stored[row].id, []),
        )
    return stories


def face_of(corpus: Corpus, posts: np.ndarray) -> int:
    """Among the posts with the story's first and fullest text, the first that is no repost."""
    fullest = posts[corpus.post_text[posts] == corpus.post_text[posts].min()]
    return int(fullest[np.argmin(corpus.post_flags[fullest] & REPOST)])


def reasons(survey: Survey, text: int, most: int = 5) -> Reasons:
    snapshot, match = survey.snapshot, survey.search.match
    corpus, model, seed = snapshot.corpus, snapshot.word_vectors, survey.search.paper_vector
    words = np.unique(corpus.tokens_of(np.array([text]))[0])
    words = words[corpus.vocabulary.listable[words]]
    terms = corpus.vocabulary.word_term[words]
    if survey.method == "auto":
        weights = survey.ranking.term_weights[terms] + 1000 * np.isin(words, match.words)
        encoded = snapshot.encodings is not None and snapshot.encodings.rows[text] >= 0
        by_words = "Word2Vec" if model else "word match"
        stage = "encoder" if encoded else f"{by_words}, encoder estimated" if snapshot.encodings else by_words
    elif model and seed is not None:
        weights = model.by_term(model.vectors @ seed, len(corpus.vocabulary.terms))[terms]
        stage = f"Word2Vec {survey.method}"
    else:
        weights, stage = np.isin(words, match.words), "word match"
    strongest = [word for weight, word in sorted(zip(weights, words, strict=True), reverse=True) if weight > 0]
    return Reasons(stage, [corpus.vocabulary.words[word] for word in strongest[:most]], bool(match.full[text]))
