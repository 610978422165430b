"""Learning a post's kind: one hidden layer over its vector, plus a weight for each word."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.urgency.kinds import KINDS
from training.urgency_posts import INVENTED, TrainingPost

HIDDEN = 128
EPOCHS = 8
BATCH = 256
VECTOR_GAIN = 10.0
"""Unit vectors have tiny coordinates, from which the layer would learn slowly."""
WORD_GAIN = 2.0
INVENTED_WEIGHT = 4.0
UNRELATED_WEIGHT = 0.3
"""At full weight "unrelated" becomes the answer for any sort of event that training has not seen."""


def learn_kinds(posts: Sequence[TrainingPost], vectors: NDArray[np.float32], words: csr_array) -> dict[str, np.ndarray]:
    """Maximise the probability that each post has one of the kinds that its label allows."""
    torch.manual_seed(0)
    allowed = torch.tensor([[kind in post.kinds for kind in KINDS] for post in posts])
    weights = torch.tensor([_weight(post) for post in posts])
    inputs = torch.from_numpy(vectors) * VECTOR_GAIN
    hidden, output = torch.nn.Linear(vectors.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, len(KINDS))
    network = torch.nn.Sequential(torch.nn.Dropout(0.2), hidden, torch.nn.ReLU(), torch.nn.Dropout(0.3), output)
    table = torch.nn.EmbeddingBag.from_pretrained(torch.zeros(words.shape[1], len(KINDS)), freeze=False, mode="sum")

    labelled = allowed.any(dim=1).nonzero().ravel()
    batches = [rows for _ in range(EPOCHS) for rows in labelled[torch.randperm(len(labelled))].split(BATCH)]
    optimizer = torch.optim.AdamW([*network.parameters(), table.weight], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=len(batches))
    for rows in batches:
        bags = words[rows.numpy()]
        by_words = table(torch.from_numpy(bags.indices).long(), torch.from_numpy(bags.indptr[:-1]).long())
        log_probabilities = (network(inputs[rows]) + WORD_GAIN * by_words).log_softmax(dim=1)
        losses = -log_probabilities.masked_fill(~allowed[rows], -torch.inf).logsumexp(dim=1)
        optimizer.zero_grad()
        (losses * weights[rows]).mean().backward()
        optimizer.step()
        schedule.step()

    learned = {
        "hidden": hidden.weight.T * VECTOR_GAIN,
        "hidden_bias": hidden.bias,
        "kind_of_hidden": output.weight.T,
        "kind_of_word": table.weight * WORD_GAIN,
        "kind_bias": output.bias,
    }
    return {name: tensor.detach().numpy() for name, tensor in learned.items()}


def _weight(post: TrainingPost) -> float:
    if post.event == INVENTED:
        return INVENTED_WEIGHT
    return UNRELATED_WEIGHT if "unrelated" in post.kinds else 1.0
