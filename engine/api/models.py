"""Downloading the models ahead of a deployment."""

from pathlib import Path

from engine.encoder.models import ENCODER, PAPER_BERT, fetch_model
from engine.model.bundle import Model
from engine.progress import Progress


def fetch_models(folder: Path | None, with_paper: bool, progress: Progress) -> dict[str, Path]:
    """Where each model now is. The encoder is also tried, so that a machine that cannot run it is found early."""
    places = {name: fetch_model(name, folder, progress) for name in (ENCODER, PAPER_BERT)[: 1 + with_paper]}
    Model(folder).encoder.vectors(["Does it run on this machine?"])
    return places
