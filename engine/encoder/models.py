"""Finding a pretrained model's files on this machine, and fetching them once."""

import os
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_cache_path

from engine.encoder.releases import ENCODER, PAPER_BERT, RELEASES, Release
from engine.progress import Progress, silent

__all__ = ["ENCODER", "FOLDER_VARIABLE", "PAPER_BERT", "fetch_model", "find_intact_model", "find_model"]

FOLDER_VARIABLE = "WATCHFLOOR_MODELS"


def find_model(name: str, folder: Path | None = None) -> Path | None:
    """The folder that holds all of a model's files, or None. Quick, and never touches the network.

    Looks in `folder`, then $WATCHFLOOR_MODELS, then where `fetch_model` puts models by default, then in the Hugging
    Face cache. A named folder may be one that `fetch_model` filled, or a plain copy of the model's files.
    """
    release = RELEASES[name]
    return next(filter(release.is_whole, _search_path(release, folder)), None)


def find_intact_model(name: str, folder: Path | None = None) -> Path | None:
    """As `find_model`, but reads every byte and passes over damaged copies."""
    release = RELEASES[name]
    return next(filter(release.is_intact, _search_path(release, folder)), None)


def fetch_model(name: str, folder: Path | None = None, progress: Progress = silent) -> Path:
    """Put a model in `folder` (else $WATCHFLOOR_MODELS, else the user's cache) unless it is there, and return its path.

    A copy elsewhere on this machine is used before the network. Damaged files are replaced.
    """
    release = RELEASES[name]
    named = _named_folders(folder)
    acceptable = _layouts(named[0], release) if named else _search_path(release, None)
    if found := next(filter(release.is_intact, acceptable), None):
        return found
    from engine.encoder.fetching import fill_folder

    target = (named[0] if named else _default_folder()) / release.short_name
    fill_folder(target, release, list(_search_path(release, folder)), progress)
    return target


def _named_folders(folder: Path | None) -> list[Path]:
    return [Path(named).expanduser() for named in (folder, os.environ.get(FOLDER_VARIABLE)) if named]


def _default_folder() -> Path:
    return user_cache_path("watchfloor") / "models"


def _search_path(release: Release, folder: Path | None) -> Iterator[Path]:
    for root in (*_named_folders(folder), _default_folder()):
        yield from _layouts(root, release)
    from huggingface_hub import constants

    yield from _layouts(Path(constants.HF_HUB_CACHE), release)


def _layouts(root: Path, release: Release) -> list[Path]:
    """Where the files are if `fetch_model` filled `root`, if they were copied into it, or if it is a Hub cache."""
    snapshot = root / f"models--{release.name.replace('/', '--')}" / "snapshots" / release.revision
    return [root / release.short_name, root, snapshot]
