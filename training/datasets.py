"""Loaders for the labelled posts in a data folder.

CrisisLexT6 and T26 are by Olteanu et al. (2014, 2015), IDRISI-R by Suwaileh et al. (2023), and the priorities by the
assessors of TREC Incident Streams.
"""

import csv
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import WatchfloorError


@dataclass(frozen=True)
class Example:
    """A post with its set's own labels; a label that the set does not give is empty."""

    id: str
    event: str
    text: str
    category: str = ""
    relatedness: str = ""
    priority: str = ""


def read_t26(data: Path) -> list[Example]:
    """CrisisLexT26: information type as `category`, informativeness as `relatedness`, and priority for some."""
    priorities = {row["id"]: row["priority"] for row in json_rows(data_files(data, "crisislex-t26-priority.jsonl")[0])}
    return [
        Example(id, path.stem, text, category, relatedness, priorities.get(id, ""))
        for path in data_files(data, "crisislex-t26/*.csv")
        for id, text, _source, category, relatedness in _table(path)
    ]


def read_t6(data: Path) -> list[Example]:
    """CrisisLexT6, with "on-topic" or "off-topic" as `relatedness`."""
    return [
        Example(id.strip("'"), path.stem, text, relatedness=relatedness)
        for path in data_files(data, "relevance/*.csv")
        for id, text, relatedness in _table(path)
    ]


def read_idrisi(data: Path, split: str = "train") -> list[Example]:
    """IDRISI-R in English and Arabic, with its humanitarian class as `category`."""
    return [
        Example(row["tweet_id"], path.parent.name, row["text"], row.get("humAID_class") or row.get("info_class", ""))
        for path in data_files(data, f"idrisi/*/*/{split}.jsonl")
        for row in json_rows(path)
    ]


def measured_ids(data: Path) -> set[str]:
    """The posts that word labels are measured on, which no head may train on."""
    return {row["id"] for path in data.glob("words.jsonl") for row in json_rows(path)}


def data_files(data: Path, pattern: str) -> list[Path]:
    if paths := sorted(data.glob(pattern)):
        return paths
    raise WatchfloorError(f"{data} holds no {pattern}. Name the folder of labelled posts.")


def _table(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.reader(table))[1:]


def json_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
