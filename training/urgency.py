"""Training the heads of `engine.urgency`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from scipy.sparse.linalg import lsqr

from engine.encoder.encoder import Encoder
from engine.urgency.features import post_words, word_matrix
from engine.urgency.heads import WEIGHTS, Heads
from engine.urgency.kinds import HELP, UNRELATED
from training.urgency_kinds import learn_kinds
from training.urgency_posts import CHATTER, INVENTED, Lesson, read_lessons

Arrays = dict[str, np.ndarray]

MIN_EVENTS = 3
"""A word of fewer events than this is mostly a name, which says nothing of the next event."""
GRADES = {"Low": 0.0, "Medium": 0.4, "High": 1.0, "Critical": 1.2}

# Chosen by leaving out one event at a time. A smaller gain holds a group of weights closer to zero.
GAINS = {"vector": 1.0, "hidden": 0.11, "kind": 1.0, "manner": 0.45, "word": 0.17}
PRIORITY_PENALTY = 18.0
MODEL_PRIORITY_COPIES = 2
STAND_IN_PENALTY = 5.0
DISASTER_PENALTY = 2e-4

# The scale is set so that an urgency above one half marks the first few posts in a hundred.
ODDS_PER_GRADE = 5.0
EVEN_GRADE = 0.45
# Assessors saw few calls for help and little chatter, so the fit alone does not put them first and last.
HELP_LIFT = 3.0
UNRELATED_DROP = 1.0

RELEVANCE_EVENTS = ("2013_Alberta_floods", "2013_West_Texas_explosion", CHATTER)
"""Relevance is measured on these, so the disaster head, which ranking uses, must not see them."""


def train(data: Path) -> None:
    """Write the heads' weights into the package."""
    lessons = read_lessons(data)
    np.savez_compressed(WEIGHTS, allow_pickle=False, **learn(lessons, encode(lessons)))


def encode(lessons: Sequence[Lesson]) -> NDArray[np.float32]:
    return Encoder.load().vectors([lesson.text for lesson in lessons])


def learn(lessons: Sequence[Lesson], vectors: NDArray[np.float32]) -> Arrays:
    """Each head in turn, since urgency reads the kinds and the stand-in imitates urgency."""
    texts = [lesson.text for lesson in lessons]
    weights: Arrays = {"words": np.frombuffer("\n".join(_vocabulary(lessons)).encode(), np.uint8)}
    words = word_matrix(texts, Heads(weights).columns)
    weights |= learn_kinds(lessons, vectors, words)
    weights |= _learn_urgency(lessons, Heads(weights).evidence(texts, vectors))
    weights |= _learn_stand_in(words, Heads(weights).odds_and_kinds(texts, vectors)[0])
    weights |= _learn_disaster(lessons, vectors)
    return {name: array if name == "words" else np.asarray(array, np.float16) for name, array in weights.items()}


def _vocabulary(lessons: Sequence[Lesson]) -> list[str]:
    events = defaultdict(set)
    for lesson in lessons:
        for word in post_words(lesson.text):
            events[word].add(lesson.event)
    return sorted(word for word, seen in events.items() if len(seen) + (INVENTED in seen) >= MIN_EVENTS)


def _ridge(features: csr_array, targets: np.ndarray, penalty: float) -> np.ndarray:
    return lsqr(features.astype(np.float64), targets, damp=penalty**0.5)[0]


def _learn_urgency(lessons: Sequence[Lesson], features: Arrays) -> Arrays:
    """Ridge regression on priority. Each event has its own intercept, as some assessors were stricter than others."""
    rows = [row for row, lesson in enumerate(lessons) if lesson.priority]
    rows += [row for row, lesson in enumerate(lessons) if lesson.model_priority] * MODEL_PRIORITY_COPIES
    grades = np.array([GRADES[lessons[row].priority or lessons[row].model_priority] for row in rows])
    events = np.array([lessons[row].event if lessons[row].priority else "model-labelled" for row in rows])
    blocks = [csr_array(features[name][rows] * gain) for name, gain in GAINS.items()]
    intercepts = csr_array((events[:, None] == np.unique(events)) * PRIORITY_PENALTY**0.5)
    fitted = _ridge(hstack([*blocks, intercepts]), grades, PRIORITY_PENALTY)
    *parts, _ = np.split(fitted, np.cumsum([block.shape[1] for block in blocks]))

    bias = np.mean(grades - hstack(blocks) @ np.concatenate(parts)) - EVEN_GRADE
    weights = {
        f"urgency_of_{name}": part * GAINS[name] * ODDS_PER_GRADE for name, part in zip(GAINS, parts, strict=True)
    }
    weights["urgency_of_kind"][[HELP, UNRELATED]] += HELP_LIFT, -UNRELATED_DROP
    return weights | {"urgency_bias": np.array(bias * ODDS_PER_GRADE)}


def _learn_stand_in(words: csr_array, odds: np.ndarray) -> Arrays:
    """Word weights that imitate the full head on every post, of which few have a priority of their own."""
    free = 100.0  # A large column leaves the intercept all but unpenalised.
    fitted = _ridge(hstack([words, csr_array(np.full((len(odds), 1), free))]), odds, STAND_IN_PENALTY)
    return {"stand_in_of_word": fitted[:-1], "stand_in_bias": np.array(fitted[-1] * free)}


def _learn_disaster(lessons: Sequence[Lesson], vectors: NDArray[np.float32]) -> Arrays:
    """Logistic regression, with related and unrelated posts weighing the same in all."""
    rows = [row for row, lesson in enumerate(lessons) if lesson.kinds and lesson.event not in RELEVANCE_EVENTS]
    related = ["unrelated" not in lessons[row].kinds for row in rows]
    counts = Counter(related)
    shares = torch.tensor([0.5 / counts[each] for each in related])
    inputs, targets = torch.from_numpy(vectors[rows]), torch.tensor(related).float()
    slope, bias = torch.zeros(vectors.shape[1], requires_grad=True), torch.zeros((), requires_grad=True)
    optimizer = torch.optim.LBFGS([slope, bias], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        errors = torch.nn.functional.binary_cross_entropy_with_logits(inputs @ slope + bias, targets, reduction="none")
        total = errors @ shares + DISASTER_PENALTY * slope @ slope
        total.backward()
        return total.detach()

    optimizer.step(loss)
    return {"disaster_of_vector": slope.detach().numpy(), "disaster_bias": bias.detach().numpy()}
