"""One pass of the sentence encoder: a vector for each post, and a state for each of its tokens."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from engine.encoder.gpu import TorchRunner, has_gpu
from engine.encoder.models import ENCODER, fetch_model, find_intact_model
from engine.encoder.tokens import PostTokenizer, Tokens, token_mask
from engine.encoder.weights import LAYERS, WIDTH, Weights, map_weights
from engine.errors import WatchfloorError
from engine.progress import Progress, silent

STATE_WIDTH = WIDTH * len(LAYERS)
MAX_THREADS = 16


@dataclass(frozen=True)
class EncodedBatch:
    """Posts of similar length, padded with zeros to the longest."""

    rows: NDArray[np.intp]
    """Each post's index in the caller's texts."""
    vectors: NDArray[np.float32]
    """posts x WIDTH: the mean of the last layer, at unit length."""
    states: NDArray[np.float32]
    """posts x tokens x STATE_WIDTH: the states of LAYERS, side by side."""
    mask: NDArray[np.bool_]
    """posts x tokens: false for padding, true for the rest, the start and end tokens included."""
    offsets: NDArray[np.int32]
    """posts x tokens x 2: start and end in the caller's text; (0, 0) for the start and end tokens and padding."""


class Runner(Protocol):
    """The encoder's layers on one kind of device."""

    device: str
    batch_tokens: int

    def states(self, posts: Sequence[NDArray[np.int32]]) -> NDArray[np.float32]:
        """`EncodedBatch.states` for these posts' token ids."""


class Encoder:
    def __init__(self, tokenizer: PostTokenizer, runner: Runner) -> None:
        self._tokenizer = tokenizer
        self._runner = runner

    @classmethod
    def load(
        cls, folder: Path | None = None, *, fetch: bool = True, progress: Progress = silent, threads: int | None = None
    ) -> Self:
        """The encoder from where `find_model` looks, fetched first if it is missing or damaged and `fetch` allows."""
        path = find_intact_model(ENCODER, folder)
        if path is None and not fetch:
            raise WatchfloorError("The encoder is missing or damaged. Run `watchfloor fetch` to download it.")
        path = path or fetch_model(ENCODER, folder, progress)
        runner = _fastest_runner(map_weights(path / "model.safetensors"), threads)
        return cls(PostTokenizer(path / "tokenizer.json"), runner)

    @property
    def device(self) -> str:
        return self._runner.device

    def batches(self, texts: Sequence[str]) -> Iterator[EncodedBatch]:
        """Every text once, shortest first."""
        tokens = self._tokenizer.split(texts)
        rows: list[int] = []
        for row in sorted(range(len(tokens)), key=lambda row: len(tokens[row].ids)):
            if (len(rows) + 1) * len(tokens[row].ids) > self._runner.batch_tokens:
                yield self._encode(rows, tokens)
                rows = []
            rows.append(row)
        if rows:
            yield self._encode(rows, tokens)

    def vectors(self, texts: Sequence[str], progress: Progress = silent) -> NDArray[np.float32]:
        """A unit vector for each text, in the order given."""
        vectors = np.empty((len(texts), WIDTH), np.float32)
        done = 0
        for batch in self.batches(texts):
            vectors[batch.rows] = batch.vectors
            done += len(batch.rows)
            progress("Encoding posts", done, len(texts))
        return vectors

    def _encode(self, rows: list[int], tokens: list[Tokens]) -> EncodedBatch:
        posts = [tokens[row].ids for row in rows]
        states, mask = self._runner.states(posts), token_mask(posts)
        offsets = np.zeros((*mask.shape, 2), np.int32)
        offsets[mask] = np.concatenate([tokens[row].offsets for row in rows])
        sums = states[:, :, -WIDTH:].sum(axis=1)
        return EncodedBatch(np.array(rows), sums / np.linalg.norm(sums, axis=1, keepdims=True), states, mask, offsets)


def _fastest_runner(weights: Weights, threads: int | None) -> Runner:
    if has_gpu():
        with suppress(RuntimeError, WatchfloorError):  # A card that is full or unsupported leaves the processor.
            return TorchRunner(weights, "cuda")
    from engine.encoder.cpu import CpuRunner

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return CpuRunner(weights, threads or min(cores, MAX_THREADS))
