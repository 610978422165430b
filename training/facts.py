"""Training the head that tells whether a post states a specific fact.

Its grades are model-labelled: 0 says nothing, 1 is generic, 2 is a fact of second rank, and 3 is an operational one.
`model_labelled_facts.txt` has them by post id, and `fact_examples.txt` has invented posts, which show the adverts,
bulletins and eyewitness reports that the public sets lack. No event that the briefing is measured on is among them.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array

from engine.briefing.facts import WEIGHTS, FactHead
from engine.encoder.encoder import Encoder
from engine.text.words import body_of
from engine.urgency.heads import post_words
from training.datasets import read_idrisi, read_t26

TARGETS = (0.0, 0.1, 0.6, 1.0)
MIN_EVENTS = 3
INVENTED, INVENTED_WEIGHT = "invented", 2.0
HIDDEN, EPOCHS, BATCH = 128, 10, 128
VECTOR_GAIN = 10.0
"""Unit vectors have tiny coordinates, from which the layer would learn slowly."""
WORD_GAIN, ESTIMATE_GAIN = 4.0, 12.0


class Graded(NamedTuple):
    event: str
    body: str
    grade: int


def train(data: Path) -> None:
    """Write the head's weights into the package."""
    posts = read_graded(data)
    vectors = Encoder.load().vectors([post.body for post in posts])
    np.savez_compressed(WEIGHTS, allow_pickle=False, **learn(posts, vectors))


def read_graded(data: Path) -> list[Graded]:
    by_id = {post.id: post for post in read_t26(data) + read_idrisi(data)}
    real = [
        Graded(by_id[id].event, body_of(by_id[id].text), grade) for grade, id in _lines_of("model_labelled_facts.txt")
    ]
    return real + [Graded(INVENTED, body_of(text), grade) for grade, text in _lines_of("fact_examples.txt")]


def _lines_of(name: str) -> list[tuple[int, str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [(int(line[0]), line[2:]) for line in lines]


def learn(posts: Sequence[Graded], vectors: np.ndarray) -> dict[str, np.ndarray]:
    """The head and the estimate from words alone, side by side."""
    torch.manual_seed(0)
    vocabulary = {"words": np.frombuffer("\n".join(_common_words(posts)).encode(), np.uint8)}
    head, bodies = FactHead(vocabulary), [post.body for post in posts]
    words, inputs = head.word_matrix(bodies), head.inputs(bodies, vectors)
    gains = np.where(np.arange(inputs.shape[1]) < vectors.shape[1], VECTOR_GAIN, 1).astype(np.float32)
    targets = torch.tensor([[TARGETS[post.grade]] * 2 for post in posts])
    weights = torch.tensor([[INVENTED_WEIGHT if post.event == INVENTED else 1.0] for post in posts])

    hidden, output = torch.nn.Linear(inputs.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, 1)
    network = torch.nn.Sequential(torch.nn.Dropout(0.15), hidden, torch.nn.ReLU(), torch.nn.Dropout(0.3), output)
    table, word_gains = torch.zeros(words.shape[1], 2, requires_grad=True), torch.tensor([WORD_GAIN, ESTIMATE_GAIN])
    estimate_bias = torch.full((1,), -1.0, requires_grad=True)
    batches = [rows.numpy() for _ in range(EPOCHS) for rows in torch.randperm(len(posts)).split(BATCH)]
    optimizer = torch.optim.AdamW([*network.parameters(), table, estimate_bias], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=len(batches))
    for rows in batches:
        by_vector = network(torch.from_numpy(inputs[rows] * gains))
        by_words = torch.from_numpy(csr_array(words[rows]).toarray()) @ table * word_gains
        logits = by_words + torch.hstack([by_vector, estimate_bias.expand(len(rows), 1)])
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[rows], weights[rows]).backward()
        optimizer.step()
        schedule.step()

    of_word, estimate_of_word = (table * word_gains).T
    learnt = {"hidden": (hidden.weight * torch.from_numpy(gains)).T, "hidden_bias": hidden.bias}
    learnt |= {"of_hidden": output.weight[0], "bias": output.bias[0], "of_word": of_word}
    learnt |= {"estimate_of_word": estimate_of_word, "estimate_bias": estimate_bias[0]}
    return vocabulary | {name: values.detach().numpy().astype(np.float16) for name, values in learnt.items()}


def _common_words(posts: Sequence[Graded]) -> list[str]:
    events = defaultdict(set)
    for post in posts:
        for word in post_words(post.body):
            events[word].add(post.event)
    return sorted(word for word, seen in events.items() if len(seen) + (INVENTED in seen) >= MIN_EVENTS)
