"""Turning a layout into functions that fetch each field, once for a table or a shape of JSON record."""

import re
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from engine.reading.columns import FIELDS
from engine.reading.details import details_of
from engine.reading.job import Job
from engine.reading.layouts import LABELS, RECORDS, Layout, plain_name, recognise

_X_NAME = re.compile(r"tweet|^id_str$", re.IGNORECASE)
Picker = Callable[[Any], Any]
TEXT_FIELDS = ("literal_text", "escaped_text", "html", "text")
_COMMON_FIELDS = {"id", "text", "time", "author", "label"}

# A path to one of these may end in a list or an object. Any other must end in a single value.
_STRUCTURES = ("original", "quoted", "quoted_context", "lon_lat", "lat_lon")


def follow(value: Any, steps: Sequence[str]) -> Any:
    """The value at a JSON path, or None."""
    for step in steps:
        if type(value) is dict:
            value = value.get(step)
        elif type(value) is not list:
            return None
        elif step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            key, _, wanted = step.partition("=")
            value = next((item for item in value if type(item) is dict and item.get(key) == wanted), None)
    return value


class Places:
    """Where a row or a record keeps each of its names."""

    def __init__(self, names: Sequence[str], nested: bool) -> None:
        self._nested = nested
        self._exact: dict[str, int | str] = {}
        self.plain: dict[str, int | str] = {}
        for number, name in enumerate(names):
            self._exact.setdefault(name.strip().casefold(), name if nested else number)
            if plain := plain_name(name):
                self.plain.setdefault(plain, name if nested else number)

    def find(self, name: str) -> tuple[int | str, list[str]] | None:
        """The column or top-level key for a name, and the steps that remain of its path."""
        place = self._exact.get(name.casefold(), self.plain.get(plain_name(name)))
        if place is not None:
            return place, []
        first, *steps = name.split(".")
        if self._nested and steps and plain_name(first) in self.plain:
            return self.plain[plain_name(first)], steps
        return None


Paths = list[tuple[int | str, list[str]]]


def _locate(layout: Layout, places: Places, job: Job) -> dict[str, Paths]:
    """Where each field is. The operator's names come before the layout's."""
    wanted = dict(layout.fields)
    if job.label == "":
        wanted["label"] = LABELS
    located = {}
    for field, names in wanted.items():
        sure, _, likely = (tier.split() for tier in names.partition("|"))
        paths = list(filter(None, map(places.find, sure))) or list(filter(None, map(places.find, likely)))[:1]
        if paths:
            located[field] = paths
    for field, name in named_columns(job).items():
        if path := places.find(name):
            if field == "text":
                located = {other: paths for other, paths in located.items() if other not in TEXT_FIELDS}
            located[field] = [path]
    if located.get("clock") == located.get("time"):
        located.pop("clock", None)
    return located


def named_columns(job: Job) -> dict[str, str]:
    named = {field: name for field, name in job.columns.items() if field in FIELDS}
    return named | {"label": job.label} if job.label else named


def _picker(field: str, paths: Paths) -> Picker:
    if len(paths) == 1 and not paths[0][1]:
        return itemgetter(paths[0][0])
    structures = field in _STRUCTURES

    def first_value(record: Any) -> Any:
        for place, steps in paths:
            value = record[place]
            if steps:
                if type(value) is str:
                    continue
                value = follow(value, steps)
            if value is not None and value != "" and (structures or type(value) not in (dict, list)):
                return value
        return None

    return first_value


def _nothing(record: object) -> None:
    return None


class Shape:
    """How to read the rows of one table, or the JSON records that have one set of keys."""

    def __init__(self, names: list[str], known: tuple[Layout, ...], job: Job) -> None:
        self.places = Places(names, nested=known is RECORDS)
        self.layout = recognise(self.places.plain, known)
        self.paths: dict[str, Paths] = _locate(self.layout, self.places, job)
        self.has_text = any(field in self.paths for field in TEXT_FIELDS)
        self._pickers: dict[str, Picker] = {field: _picker(field, paths) for field, paths in self.paths.items()}
        self.id, self.text, self.time, self.author = (
            self._pickers.get(field, _nothing) for field in ("id", "text", "time", "author")
        )
        used = {(place, *steps) for paths in self.paths.values() for place, steps in paths}
        naming = [
            place if known is RECORDS else names[int(place)]
            for field in ("id", "text")
            for place, _ in self.paths.get(field, ())
        ]
        self.ids_are_x = self.layout.network == "x" or any(_X_NAME.search(str(name)) for name in naming)
        """Other networks' ids look the same, so a time or a link is derived from an id only where this holds."""
        has_details = self.layout.keeps_details and self.has_text and not (self.ids_are_x and "id" in self.paths)
        self.details = details_of(names, used, known is RECORDS) if has_details else None
        self.simple = self.paths.keys() <= _COMMON_FIELDS and not (self.layout.network or self.details)
        """It has none of the rarer fields, so none need be looked for."""
        self.used = False

    def pick(self, field: str, record: Any) -> Any:
        fetch = self._pickers.get(field)
        return fetch(record) if fetch else None
