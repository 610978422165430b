"""The encoder's dimensions, and two ways to load a model's weights: into NumPy, and through transformers."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

WIDTH = 384
LAYERS = (4, 8, 12)
"""The layers whose hidden states are kept. The lower ones carry spelling and names, and the last carries meaning."""
STATE_WIDTH = WIDTH * len(LAYERS)


def map_weights(folder: Path) -> dict[str, NDArray[np.float32]]:
    """A model's float32 tensors, memory-mapped. The safetensors library would copy the 384 MB embedding table."""
    data = np.memmap(folder / "model.safetensors", np.uint8, "r").view(np.ndarray)
    header_end = 8 + int(data[:8].view("<u8")[0])
    header, body = json.loads(data[8:header_end].tobytes()), data[header_end:]
    return {
        name: body[slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in header.items()
        if entry.get("dtype") == "F32"
    }


def load_pretrained(class_name: str, folder: Path, **options: Any) -> Any:
    """Load a transformers class, such as BertModel, from a folder without printing or using the network."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")  # Without torch, the import itself prints a warning.
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return getattr(transformers, class_name).from_pretrained(folder, local_files_only=True, **options)
