"""Running the encoder on a CUDA or ROCm graphics card, in float32."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.encoder.weights import DEPTH, HEADS, LAYERS, WIDTH, WORD_TABLE, Weights
from engine.errors import WatchfloorError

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
    """The layers as transformers defines them. The word table stays in its file, so the card needs under 1 GB."""

    batch_tokens = 8192

    def __init__(self, weights: Weights, device: str) -> None:
        import torch
        from transformers import BertConfig, BertModel

        self.device = device
        self._words = weights[WORD_TABLE]
        config = BertConfig(
            vocab_size=1,
            hidden_size=WIDTH,
            num_hidden_layers=DEPTH,
            num_attention_heads=HEADS,
            intermediate_size=4 * WIDTH,
        )
        model = BertModel(config, add_pooling_layer=False)
        without_words = weights | {WORD_TABLE: self._words[:1]}
        model.load_state_dict({name: torch.tensor(without_words[name]) for name in model.state_dict()})
        self._model = model.eval().to(device)
        self.states([np.zeros(2, np.int32)])  # A card that is full or too old fails here, not in mid-shift.

    def states(self, posts: Sequence[NDArray[np.int32]]) -> NDArray[np.float32]:
        import torch
        from torch.nn.utils.rnn import pad_sequence

        embedded = pad_sequence([torch.from_numpy(self._words[ids]) for ids in posts], batch_first=True)
        mask = torch.arange(embedded.shape[1]) < torch.tensor([[len(ids)] for ids in posts])
        try:
            with torch.inference_mode():
                mask = mask.to(self.device)
                hidden = self._model(
                    inputs_embeds=embedded.to(self.device), attention_mask=mask, output_hidden_states=True
                ).hidden_states
                return (torch.cat([hidden[layer] for layer in LAYERS], dim=2) * mask[:, :, None]).cpu().numpy()
        except RuntimeError as error:
            raise WatchfloorError(
                "The graphics card failed or is full. Free it, or set CUDA_VISIBLE_DEVICES=-1 to use the processor."
            ) from error
