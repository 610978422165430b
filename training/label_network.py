"""The tagger's network in torch, and its training. `engine.labels.tagger` runs the same sums in NumPy."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from engine.labels.decoding import PLACE_TAGS, TAGS
from engine.labels.features import CLUE_IDS, SPELLING_IDS, Features
from engine.labels.tagger import REACHES, Tagger, room

UNKNOWN = -100
"""The tag of a word that a head should learn nothing from."""
_POSTS_AT_ONCE = 32


class Lesson(NamedTuple):
    """One encoded post, with a row for each word."""

    states: np.ndarray
    spellings: np.ndarray
    clues: np.ndarray
    tags: np.ndarray
    """For the head of all ten labels."""
    places: np.ndarray
    """For the head trained on IDRISI: 0 outside a place, 1 on its first word, 2 on the rest."""
    hints: np.ndarray
    """The teachers' scores for both heads, or no columns while the teachers themselves learn."""


@dataclass(frozen=True)
class Recipe:
    """Chosen on events and posts held out of the training data."""

    width: int = 160
    spelling_width: int = 32
    epochs: int = 5
    posts_per_step: int = 32
    rate: float = 2e-3
    decay: float = 0.05
    state_dropout: float = 0.2
    dropout: float = 0.15
    word_dropout: float = 0.3
    """How often a word's spelling is hidden, so that the network reads the sentence and not only the name."""
    hidden_words: float = 0.1
    """How often its states are hidden too."""
    varied: float = 0.4
    """How often a post is shown as one of its variants."""
    partial: float = 0.3
    """The weight with which IDRISI's places also teach the head of all ten labels."""
    trust: float = 2.0
    """The weight of the teachers' hints, beside 1 for the labels."""
    seed: int = 1


Weights = dict[str, torch.Tensor]


def distil(posts: Sequence[Sequence[Lesson]], teachers: Sequence[Recipe], pupil: Recipe) -> dict[str, np.ndarray]:
    """One network that learns from the mean of several, which is steadier than any of them and costs only one to run.

    Their hints also give each head the posts that only the other head has labels for.
    """
    return fit(hinted(posts, [Tagger(fit(posts, recipe)) for recipe in teachers]), pupil)


def hinted(posts: Sequence[Sequence[Lesson]], teachers: Sequence[Tagger]) -> list[list[Lesson]]:
    taught = []
    for start in range(0, len(posts), _POSTS_AT_ONCE):
        some = posts[start : start + _POSTS_AT_ONCE]
        words, lengths = join([lesson for post in some for lesson in post])
        states, seen = words.states.astype(np.float32), Features(words.spellings, words.clues)
        mean = np.mean([teacher.scores(lengths, teacher.project(states), seen) for teacher in teachers], axis=0)
        hints = iter(np.split(mean, np.cumsum(lengths)[:-1]))
        taught += [[lesson._replace(hints=next(hints)) for lesson in post] for post in some]
    return taught


def join(lessons: Sequence[Lesson]) -> tuple[Lesson, np.ndarray]:
    """The lessons end to end, and the length of each."""
    return Lesson(*map(np.concatenate, zip(*lessons, strict=True))), np.array([len(each.tags) for each in lessons])


def fit(posts: Sequence[Sequence[Lesson]], recipe: Recipe) -> dict[str, np.ndarray]:
    """Weights for `Tagger`. Each post is its original lesson, then any variants of it."""
    torch.manual_seed(recipe.seed)
    torch.set_flush_denormal(True)
    chance = random.Random(recipe.seed)
    sample = np.concatenate([post[0].states for post in chance.sample(list(posts), min(len(posts), 1000))])
    scale = torch.from_numpy(1 / sample.astype(np.float32).std(axis=0))
    weights = _initial(len(scale), recipe)
    optimiser = torch.optim.AdamW(weights.values(), recipe.rate, weight_decay=recipe.decay, fused=True)
    starts = range(0, len(posts), recipe.posts_per_step)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.rate, recipe.epochs * len(starts), pct_start=0.1, anneal_strategy="linear"
    )
    for _ in range(recipe.epochs):
        shown = [chance.choice(post[1:] or post) if chance.random() < recipe.varied else post[0] for post in posts]
        chance.shuffle(shown)
        for start in starts:
            joined, lengths = join(shown[start : start + recipe.posts_per_step])
            optimiser.zero_grad()
            _loss(scores(weights, joined, lengths, scale, recipe), joined, recipe).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            schedule.step()
    weights["states"] = weights["states"] * scale[:, None]
    weights["spelling"] = weights["spelling"] * (1 - recipe.word_dropout)
    torch.set_flush_denormal(False)  # it is a setting of the whole thread
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in weights.items()}


def _initial(state_width: int, recipe: Recipe) -> Weights:
    width = recipe.width
    shapes: dict[str, tuple[tuple[int, ...], float]] = {
        "states": ((state_width, width), 0.5 * state_width**-0.5),
        "spellings": ((SPELLING_IDS, recipe.spelling_width), 0),
        "spelling": ((recipe.spelling_width, width), recipe.spelling_width**-0.5),
        "clues": ((CLUE_IDS, width), 0.15),
        "gist": ((width, width), 0.1 * width**-0.5),
        "tags": ((width, TAGS + 3), 0.1 * width**-0.5),
        "tag_bias": ((TAGS + 3,), 0),
    }
    for layer in range(len(REACHES)):
        shapes[f"context{layer}"] = ((3, width, width), 0.5 * (3 * width) ** -0.5)
        shapes[f"bias{layer}"] = ((width,), 0)
    return {name: (torch.randn(shape) * spread).requires_grad_() for name, (shape, spread) in shapes.items()}


def scores(w: Weights, words: Lesson, lengths: np.ndarray, scale: torch.Tensor, recipe: Recipe) -> torch.Tensor:
    """`Tagger.scores`, with dropout."""

    def kept(rate: float, *shape: int) -> torch.Tensor:
        return (torch.rand(shape) >= rate) / (1 - rate)

    def bag(ids: np.ndarray, table: torch.Tensor) -> torch.Tensor:
        return functional.embedding_bag(torch.from_numpy(ids.astype(np.int64)), table, mode="sum")

    count = len(words.tags)
    before, after = map(torch.from_numpy, room(lengths))
    owners = torch.from_numpy(np.repeat(np.arange(len(lengths)), lengths))
    # One mask for a whole post costs a fraction of one for each word.
    states = (
        torch.from_numpy(words.states).float() * (kept(recipe.state_dropout, len(lengths), len(scale)) * scale)[owners]
    )
    draw = torch.rand(count, 1)
    x = states @ w["states"] * (draw >= recipe.hidden_words)
    x = x + bag(words.spellings, w["spellings"]) * (draw >= recipe.word_dropout) @ w["spelling"]
    x = torch.relu(x + bag(words.clues, w["clues"])) * kept(recipe.dropout, count, recipe.width)
    members = functional.one_hot(owners).float()
    x = x + members @ (members.T @ x / members.sum(0)[:, None] @ w["gist"])
    for layer, reach in enumerate(REACHES):
        left, here, right = (x @ part for part in w[f"context{layer}"])
        mixed = here + (left * (after >= reach)).roll(reach, 0) + (right * (before >= reach)).roll(-reach, 0)
        x = x + torch.relu(mixed + w[f"bias{layer}"]) * kept(recipe.dropout, len(lengths), recipe.width)[owners]
    return x @ w["tags"] + w["tag_bias"]


def _loss(scores: torch.Tensor, words: Lesson, recipe: Recipe) -> torch.Tensor:
    tags, places = torch.from_numpy(words.tags), torch.from_numpy(words.places)
    odds = scores[:, :TAGS].log_softmax(1)
    # IDRISI says only whether a word is a place, so every other tag is equally right elsewhere.
    others = [tag for tag in range(TAGS) if tag not in PLACE_TAGS]
    as_places = torch.cat([odds[:, others].logsumexp(1, keepdim=True), odds[:, PLACE_TAGS]], 1)
    loss = (
        functional.nll_loss(odds, tags, reduction="sum")
        + functional.cross_entropy(scores[:, TAGS:], places, reduction="sum")
        + recipe.partial * functional.nll_loss(as_places, places.where(tags == UNKNOWN, UNKNOWN), reduction="sum")
    )
    if words.hints.size:
        hints = torch.from_numpy(words.hints)
        for head in (slice(TAGS), slice(TAGS, None)):
            loss += recipe.trust * functional.cross_entropy(scores[:, head], hints[:, head].softmax(1), reduction="sum")
    return loss / len(tags)
