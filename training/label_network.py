"""The tagger's network in torch, and its training. `engine.labels.tagger` does the same arithmetic in NumPy."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from engine.labels.decoding import PLACE_TAGS, TAGS
from engine.labels.features import CATEGORY_IDS, SPELLING_IDS, Features
from engine.labels.tagger import DILATIONS, Tagger, words_around

UNKNOWN = -100
"""The tag of a word that a head should learn nothing from."""
_POSTS_AT_ONCE = 32


class EncodedPost(NamedTuple):
    """One encoded post, with a row for each word."""

    states: np.ndarray
    spellings: np.ndarray
    categories: np.ndarray
    tags: np.ndarray
    """For the head of all ten labels."""
    places: np.ndarray
    """For the head trained on IDRISI: 0 outside a place, 1 on its first word, 2 on the rest."""
    teacher_scores: np.ndarray
    """The teacher networks' mean scores for both heads. It has no columns while the teachers are being trained."""


@dataclass(frozen=True)
class Hyperparameters:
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
    word_state_dropout: float = 0.1
    """How often its states are hidden too."""
    variant_rate: float = 0.4
    """How often a post is shown as one of its variants."""
    place_weight: float = 0.3
    """The weight with which IDRISI's places also teach the head of all ten labels."""
    distillation_weight: float = 2.0
    """The weight of the teachers' scores in the loss, where the true labels have weight 1."""
    seed: int = 1


Weights = dict[str, torch.Tensor]


def distil(
    posts: Sequence[Sequence[EncodedPost]], teachers: Sequence[Hyperparameters], student: Hyperparameters
) -> dict[str, np.ndarray]:
    """One network that learns from the mean of several, which is steadier than any of them and costs only one to run.

    The teachers' scores also let each head learn from the posts that have labels only for the other head.
    """
    return fit(with_teacher_scores(posts, [Tagger(fit(posts, settings)) for settings in teachers]), student)


def with_teacher_scores(posts: Sequence[Sequence[EncodedPost]], teachers: Sequence[Tagger]) -> list[list[EncodedPost]]:
    scored = []
    for start in range(0, len(posts), _POSTS_AT_ONCE):
        some = posts[start : start + _POSTS_AT_ONCE]
        words, lengths = join([variant for post in some for variant in post])
        states, inputs = words.states.astype(np.float32), Features(words.spellings, words.categories)
        mean = np.mean([teacher.scores(lengths, teacher.project(states), inputs) for teacher in teachers], axis=0)
        teacher_scores = iter(np.split(mean, np.cumsum(lengths)[:-1]))
        scored += [[variant._replace(teacher_scores=next(teacher_scores)) for variant in post] for post in some]
    return scored


def join(posts: Sequence[EncodedPost]) -> tuple[EncodedPost, np.ndarray]:
    """The posts end to end, and the length of each."""
    return EncodedPost(*map(np.concatenate, zip(*posts, strict=True))), np.array([len(each.tags) for each in posts])


def fit(posts: Sequence[Sequence[EncodedPost]], settings: Hyperparameters) -> dict[str, np.ndarray]:
    """Weights for `Tagger`. Each item of `posts` is an original post followed by its variants."""
    torch.manual_seed(settings.seed)
    torch.set_flush_denormal(True)
    rng = random.Random(settings.seed)
    sample = np.concatenate([post[0].states for post in rng.sample(list(posts), min(len(posts), 1000))])
    scale = torch.from_numpy(1 / sample.astype(np.float32).std(axis=0))
    weights = _initial(len(scale), settings)
    optimiser = torch.optim.AdamW(weights.values(), settings.rate, weight_decay=settings.decay, fused=True)
    starts = range(0, len(posts), settings.posts_per_step)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, settings.rate, settings.epochs * len(starts), pct_start=0.1, anneal_strategy="linear"
    )
    for _ in range(settings.epochs):
        shown = [rng.choice(post[1:] or post) if rng.random() < settings.variant_rate else post[0] for post in posts]
        rng.shuffle(shown)
        for start in starts:
            joined, lengths = join(shown[start : start + settings.posts_per_step])
            optimiser.zero_grad()
            _loss(scores(weights, joined, lengths, scale, settings), joined, settings).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            schedule.step()
    weights["states"] = weights["states"] * scale[:, None]
    weights["spelling"] = weights["spelling"] * (1 - settings.word_dropout)
    torch.set_flush_denormal(False)  # it is a setting of the whole thread
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in weights.items()}


def _initial(state_width: int, settings: Hyperparameters) -> Weights:
    width = settings.width
    shapes: dict[str, tuple[tuple[int, ...], float]] = {
        "states": ((state_width, width), 0.5 * state_width**-0.5),
        "spellings": ((SPELLING_IDS, settings.spelling_width), 0),
        "spelling": ((settings.spelling_width, width), settings.spelling_width**-0.5),
        "clues": ((CATEGORY_IDS, width), 0.15),
        "gist": ((width, width), 0.1 * width**-0.5),
        "tags": ((width, TAGS + 3), 0.1 * width**-0.5),
        "tag_bias": ((TAGS + 3,), 0),
    }
    for layer in range(len(DILATIONS)):
        shapes[f"context{layer}"] = ((3, width, width), 0.5 * (3 * width) ** -0.5)
        shapes[f"bias{layer}"] = ((width,), 0)
    return {name: (torch.randn(shape) * spread).requires_grad_() for name, (shape, spread) in shapes.items()}


def scores(
    w: Weights, words: EncodedPost, lengths: np.ndarray, scale: torch.Tensor, settings: Hyperparameters
) -> torch.Tensor:
    """`Tagger.scores`, with dropout."""

    def dropout_mask(rate: float, *shape: int) -> torch.Tensor:
        return (torch.rand(shape) >= rate) / (1 - rate)

    def bag(ids: np.ndarray, table: torch.Tensor) -> torch.Tensor:
        return functional.embedding_bag(torch.from_numpy(ids.astype(np.int64)), table, mode="sum")

    count = len(words.tags)
    before, after = map(torch.from_numpy, words_around(lengths))
    owners = torch.from_numpy(np.repeat(np.arange(len(lengths)), lengths))
    # One mask for a whole post costs a fraction of one for each word.
    states = (
        torch.from_numpy(words.states).float()
        * (dropout_mask(settings.state_dropout, len(lengths), len(scale)) * scale)[owners]
    )
    draw = torch.rand(count, 1)
    x = states @ w["states"] * (draw >= settings.word_state_dropout)
    x = x + bag(words.spellings, w["spellings"]) * (draw >= settings.word_dropout) @ w["spelling"]
    x = torch.relu(x + bag(words.categories, w["clues"])) * dropout_mask(settings.dropout, count, settings.width)
    members = functional.one_hot(owners).float()
    x = x + members @ (members.T @ x / members.sum(0)[:, None] @ w["gist"])
    for layer, dilation in enumerate(DILATIONS):
        left, here, right = (x @ part for part in w[f"context{layer}"])
        mixed = here + (left * (after >= dilation)).roll(dilation, 0)
        mixed = mixed + (right * (before >= dilation)).roll(-dilation, 0)
        kept = dropout_mask(settings.dropout, len(lengths), settings.width)[owners]
        x = x + torch.relu(mixed + w[f"bias{layer}"]) * kept
    return x @ w["tags"] + w["tag_bias"]


def _loss(scores: torch.Tensor, words: EncodedPost, settings: Hyperparameters) -> torch.Tensor:
    tags, places = torch.from_numpy(words.tags), torch.from_numpy(words.places)
    log_probabilities = scores[:, :TAGS].log_softmax(1)
    # IDRISI says only whether a word is a place, so every other tag is equally right elsewhere.
    others = [tag for tag in range(TAGS) if tag not in PLACE_TAGS]
    as_places = torch.cat(
        [log_probabilities[:, others].logsumexp(1, keepdim=True), log_probabilities[:, PLACE_TAGS]], 1
    )
    loss = (
        functional.nll_loss(log_probabilities, tags, reduction="sum")
        + functional.cross_entropy(scores[:, TAGS:], places, reduction="sum")
        + settings.place_weight
        * functional.nll_loss(as_places, places.where(tags == UNKNOWN, UNKNOWN), reduction="sum")
    )
    if words.teacher_scores.size:
        teacher_scores = torch.from_numpy(words.teacher_scores)
        for head in (slice(TAGS), slice(TAGS, None)):
            loss += settings.distillation_weight * functional.cross_entropy(
                scores[:, head], teacher_scores[:, head].softmax(1), reduction="sum"
            )
    return loss / len(tags)
