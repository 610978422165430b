"""Running the encoder on a CUDA or ROCm graphics card, in float32."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from engine.encoder.tokens import token_mask
from engine.encoder.weights import DEPTH, EPSILON, HEADS, LAYERS, WIDTH, WORD_TABLE, Weights, embed
from engine.errors import WatchfloorError

if TYPE_CHECKING:
    from torch import Tensor

LINUX_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def has_gpu() -> bool:
    """Whether torch can use a card. Importing torch takes seconds, so a CPU build or no driver is ruled out first."""
    spec = find_spec("torch")
    if spec is None or spec.origin is None:
        return False
    libraries = Path(spec.origin).with_name("lib")
    if not any([*libraries.glob("*torch_cuda*"), *libraries.glob("*torch_hip*")]):
        return False
    if sys.platform == "linux" and not any(Path(driver).exists() for driver in LINUX_DRIVERS):
        return False
    import torch

    return bool(torch.cuda.is_available())


class TorchRunner:
    """The layers in plain torch, since importing transformers can take longer than encoding a whole file.

    The word table stays in its file, so the card needs under 1 GB.
    """

    batch_tokens = 8192

    def __init__(self, weights: Weights, device: str) -> None:
        import torch

        self.device = device
        self._weights = weights
        self._layers = {
            name: torch.tensor(array, device=device) for name, array in weights.items() if name != WORD_TABLE
        }
        self.states([np.zeros(2, np.int32)])  # A card that is full or too old fails here, not in mid-shift.

    def states(self, posts: Sequence[NDArray[np.int32]]) -> NDArray[np.float32]:
        import torch

        mask = token_mask(posts)
        embedded = np.zeros((*mask.shape, WIDTH), np.float32)
        embedded[mask] = np.concatenate([embed(self._weights, ids) for ids in posts])
        try:
            real = torch.from_numpy(mask).to(self.device)
            states = [self._norm(torch.from_numpy(embedded).to(self.device), "embeddings")]
            for layer in range(DEPTH):
                states.append(self._layer(states[-1], real, f"encoder.layer.{layer}"))
            return (torch.cat([states[layer] for layer in LAYERS], dim=2) * real[:, :, None]).cpu().numpy()
        except RuntimeError as error:
            raise WatchfloorError(
                "The graphics card failed or is full. Free it, or set CUDA_VISIBLE_DEVICES=-1 to use the processor."
            ) from error

    def _terms(self, block: str) -> tuple["Tensor", "Tensor"]:
        return self._layers[f"{block}.weight"], self._layers[f"{block}.bias"]

    def _norm(self, value: "Tensor", block: str) -> "Tensor":
        from torch.nn.functional import layer_norm

        return layer_norm(value, (WIDTH,), *self._terms(f"{block}.LayerNorm"), EPSILON)

    def _layer(self, state: "Tensor", real: "Tensor", layer: str) -> "Tensor":
        from torch.nn.functional import gelu, linear, scaled_dot_product_attention

        def dense(value: "Tensor", block: str) -> "Tensor":
            return linear(value, *self._terms(f"{layer}.{block}"))

        query, key, value = [
            dense(state, f"attention.self.{part}").unflatten(2, (HEADS, -1)).transpose(1, 2)
            for part in ("query", "key", "value")
        ]
        attended = scaled_dot_product_attention(query, key, value, real[:, None, None]).transpose(1, 2).flatten(2)
        state = self._norm(dense(attended, "attention.output.dense") + state, f"{layer}.attention.output")
        return self._norm(dense(gelu(dense(state, "intermediate.dense")), "output.dense") + state, f"{layer}.output")
