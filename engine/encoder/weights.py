"""The encoder's weights, mapped straight from their file so that only the rows in use take memory."""

import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]

WORD_TABLE = "embeddings.word_embeddings.weight"
WIDTH = 384
HEADS = 12
DEPTH = 12
EPSILON = 1e-12
LAYERS = (4, 8, 12)
"""The layers whose token states are kept, side by side: lower ones know spelling and names, the last knows meaning."""


def map_weights(path: Path) -> Weights:
    """Every float32 tensor of a safetensors file. (The safetensors library would copy the 384 MB word table.)"""
    data = np.memmap(path, np.uint8, "r").view(np.ndarray)
    body = 8 + int(data[:8].view("<u8")[0])
    return {
        name: np.frombuffer(data, "<f4", math.prod(entry["shape"]), body + entry["data_offsets"][0]).reshape(
            entry["shape"]
        )
        for name, entry in json.loads(data[8:body].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


def embed(weights: Weights, ids: NDArray[np.int32]) -> NDArray[np.float32]:
    """What the first layer is given for one post's tokens."""
    positions = weights["embeddings.position_embeddings.weight"][: len(ids)]
    return weights[WORD_TABLE][ids] + (positions + weights["embeddings.token_type_embeddings.weight"][0])
