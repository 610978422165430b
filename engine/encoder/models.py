"""Finding a pretrained model's files on this machine, and fetching them once."""

import os
from dataclasses import dataclass
from pathlib import Path

from engine.progress import Progress, silent

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PAPER_BERT = "google-bert/bert-base-multilingual-cased"
FOLDER_VARIABLE = "WATCHFLOOR_MODELS"


@dataclass(frozen=True)
class Release:
    """One fixed version of a model: the shipped heads fit these weights and no others."""

    revision: str
    sizes: dict[str, int]


RELEASES = {
    ENCODER: Release(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {"config.json": 645, "tokenizer.json": 9_081_518, "model.safetensors": 470_641_600},
    ),
    PAPER_BERT: Release(
        "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
        {
            "config.json": 625,
            "tokenizer_config.json": 49,
            "tokenizer.json": 1961828,
            "model.safetensors": 714290682,
        },
    ),
}


def find_model(name: str, folder: Path | None = None) -> Path | None:
    """The folder that holds all of a model's files, or None. Never touches the network.

    Looks in `folder` (else $WATCHFLOOR_MODELS), then where `fetch_model` puts models by default, then in the
    Hugging Face cache. A named folder may be one that `fetch_model` filled, or a plain copy of the model's files.
    """
    chosen = _chosen(folder)
    if chosen and (found := _find_in(chosen, name)):
        return found
    return _find_in(_default_folder(), name) or _find_in_hub_cache(name)


def fetch_model(name: str, folder: Path | None = None, progress: Progress = silent) -> Path:
    """Put a model in `folder` (else $WATCHFLOOR_MODELS, else the user's cache) unless it is there, and return its path.

    A copy elsewhere on this machine is used before the network. Files that are cut short are replaced.
    """
    chosen = _chosen(folder)
    if found := _find_in(chosen, name) if chosen else find_model(name):
        return found
    from engine.encoder.fetching import fill_folder

    target = (chosen or _default_folder()) / _short_name(name)
    fill_folder(target, name, RELEASES[name], find_model(name), progress)
    return target


def _chosen(folder: Path | None) -> Path | None:
    named = folder or os.environ.get(FOLDER_VARIABLE)
    return Path(named).expanduser() if named else None


def _default_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("watchfloor") / "models"


def _short_name(name: str) -> str:
    return name.rpartition("/")[2]


def _find_in(folder: Path, name: str) -> Path | None:
    snapshot = Path(f"models--{name.replace('/', '--')}", "snapshots", RELEASES[name].revision)
    places = (folder / _short_name(name), folder, folder / snapshot)
    return next((place for place in places if _is_whole(place, name)), None)


def _find_in_hub_cache(name: str) -> Path | None:
    from huggingface_hub.constants import HF_HUB_CACHE

    return _find_in(Path(HF_HUB_CACHE), name)


def _is_whole(place: Path, name: str) -> bool:
    try:
        return all((place / file).stat().st_size == size for file, size in RELEASES[name].sizes.items())
    except OSError:
        return False
