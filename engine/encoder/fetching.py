"""Filling a folder with a model's files, from another folder or from the Hugging Face Hub."""

from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import WatchfloorError
from engine.progress import Progress

if TYPE_CHECKING:
    from engine.encoder.models import Release


def fill_folder(target: Path, name: str, release: "Release", source: Path | None, progress: Progress) -> None:
    """Copy the release's files from `source`."""
    if source is None:
        raise WatchfloorError(f"The model {name} is not on this machine.")
    target.mkdir(parents=True, exist_ok=True)
    for file in release.sizes:
        (target / file).write_bytes((source / file).read_bytes())
