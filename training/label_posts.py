"""The labelled posts that the tagger learns from, and those it is measured on."""

import html
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.labels.spans import Span
from engine.labels.words import LINK_OR_MENTION, split
from training.datasets import data_files, json_rows, read_idrisi, read_t6, read_t26

MODEL_LABELLED = Path(__file__).with_name("model_labelled_spans.jsonl")
"""Post ids with model-labelled offsets into each post's text, after `html.unescape`."""

_NOT_WORDING = re.compile(r"https?://\S+|rt @\w+|@\w+|\W")
_COPY_LENGTH = 60
_FEWEST_VOTES, _LEAST_SHARE = 10, 0.3


@dataclass(frozen=True)
class Labelled:
    id: str
    event: str
    text: str
    spans: tuple[Span, ...] | None = None
    """All ten labels, where known."""
    places: tuple[Span, ...] | None = None
    """IDRISI's place mentions, where known."""


def wording(text: str) -> str:
    """What copies of a post have in common."""
    return _NOT_WORDING.sub("", html.unescape(text).lower())[:_COPY_LENGTH]


def read_places(data: Path, language: str, split: str) -> list[tuple[Labelled, set[str]]]:
    """IDRISI-R's posts, each with the lower-cased names that it mentions."""
    return [
        (_with_places(row, path.parent.name), {mention["text"].lower() for mention in row["location_mentions"]})
        for path in data_files(data, f"idrisi/{language}/*/{split}.jsonl")
        for row in json_rows(path)
    ]


def read_words(data: Path) -> list[Labelled]:
    """The posts that all ten labels are measured on."""
    return [
        Labelled(row["id"], "", row["text"], tuple(Span(s["start"], s["end"], s["label"]) for s in row["spans"]))
        for path in data.glob("words.jsonl")
        for row in json_rows(path)
    ]


def training_posts(data: Path) -> list[Labelled]:
    """IDRISI's training splits and the model-labelled posts, without any measured post or copy of one."""
    posts = {post.id: post for post in _by_majority([post for post, _ in read_places(data, "*", "train")])}
    sources = {example.id: example for example in (*read_t6(data), *read_t26(data), *read_idrisi(data))}
    for row in json_rows(MODEL_LABELLED):
        if source := sources.get(row["id"]):
            post = posts.get(source.id) or Labelled(source.id, source.event, html.unescape(source.text))
            posts[post.id] = replace(post, spans=tuple(Span(*span) for span in row["spans"]))
    measured = [*read_words(data), *(post for post, _ in read_places(data, "*", "dev"))]
    ids, wordings = {post.id for post in measured}, {wording(post.text) for post in measured}
    return [post for post in posts.values() if post.id not in ids and wording(post.text) not in wordings]


def _by_majority(posts: list[Labelled]) -> list[Labelled]:
    """Without the words that an event's labellers mostly left alone, such as Hurricane Florence's name."""
    marked: Counter[tuple[str, str]] = Counter()
    unmarked: Counter[tuple[str, str]] = Counter()
    for post in posts:
        places = post.places or ()
        marked.update((post.event, post.text[start:end].lower()) for start, end, _ in places)
        outside = (word for word in split(post.text) if not any(p.start <= word.start < p.end for p in places))
        unmarked.update((post.event, word.text.lower()) for word in outside)

    def is_agreed(post: Labelled, place: Span) -> bool:
        name = post.event, post.text[place.start : place.end].lower()
        votes = marked[name] + unmarked[name]
        return votes < _FEWEST_VOTES or marked[name] >= _LEAST_SHARE * votes

    return [replace(post, places=tuple(p for p in post.places or () if is_agreed(post, p))) for post in posts]


def _with_places(row: dict[str, Any], event: str) -> Labelled:
    """Mentions are found by their text: IDRISI's Arabic offsets slip, and it often marks a repeated name only once."""
    text = html.unescape(row["text"])
    words = [word for word in split(text) if word.kind != LINK_OR_MENTION]
    starts, ends = {word.start for word in words}, {word.end for word in words}
    names = {html.unescape(mention["text"]).strip("# ") for mention in row["location_mentions"]}
    places: list[Span] = []
    for name in sorted(filter(None, names), key=lambda name: (-len(name), name)):
        for match in re.finditer(re.escape(name), text, 0 if name.isupper() else re.IGNORECASE):
            start, end = match.span()
            if start in starts and end in ends and not any(start < p.end and p.start < end for p in places):
                places.append(Span(start, end, "place"))
    return Labelled(row["tweet_id"], event, text, places=tuple(sorted(places)))
