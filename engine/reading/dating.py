"""From a time as a file wrote it to a moment, guessing the zone or the day order where it does not say."""

import re
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from engine.identity.rows import Redate
from engine.post import DATE_GUESSED, ZONE_GUESSED
from engine.reading import times
from engine.reading.columns import ColumnNames, parse_zone


class Dated(NamedTuple):
    seconds: int
    guess: int
    """As `Post.time_guess`."""
    notes: dict[str, str]
    """What was guessed, by topic."""


def needs_no_guess(readings: times.Readings) -> bool:
    return len(readings) == 1 and bool(readings[0].tzinfo) and not times.has_shared_zone_name(readings[0])


def wall_clock(moment: datetime) -> int:
    """The date and time of day, as though in UTC."""
    return int(moment.replace(tzinfo=UTC).timestamp())


def date_by(columns: ColumnNames, order_shown: str, written: str) -> Dated:
    """What the operator has named comes first, then the day order that the file has shown, then a guess."""
    readings, guess, notes = times.read_time(written), 0, {}
    order = columns.get("dates", "").lower() or order_shown
    if len(readings) > 1 and not order:
        order, guess = times.likely_day_order(written), DATE_GUESSED
        taken, other = ("day", "mdy") if order == "dmy" else ("month", "dmy")
        words = f"Dates could be day or month first and were read {taken} first"
        notes["day order"] = f"{words}: if not, use --columns dates={other}."
    moment = readings[-1 if order == "mdy" else 0]
    if "zone" in columns and not needs_no_guess((moment,)):
        moment = moment.replace(tzinfo=parse_zone(columns["zone"]))
    elif not moment.tzinfo:
        moment, guess = moment.replace(tzinfo=UTC), guess | ZONE_GUESSED
        notes["zone"] = "Times have no zone and were read as UTC: if not, use --columns zone=Area/City."
    elif times.has_shared_zone_name(moment):
        guess |= DATE_GUESSED  # the zones that share a name lie up to 17 hours apart
        words = f"{moment.tzname()} names more than one zone, and was read as UTC{moment:%z}"
        notes[f"zone {moment.tzname()}"] = f"{words}: if not, use --columns zone=Area/City."
    return Dated(int(moment.timestamp()), guess, notes)


def redate_by(columns: ColumnNames, order_shown: str) -> Redate:
    dated = partial(date_by, columns, order_shown)
    return lambda written: dated(written)[:2]


def without_settled_notes(columns: ColumnNames, notes: str) -> str | None:
    """A file's notes, less those that advise naming what is now named."""
    sentences = re.split(r"(?<=\.) ", notes)
    return (
        " ".join(
            s for s in sentences if not any(f"--columns {key}=" in s for key in ("zone", "dates") if key in columns)
        )
        or None
    )
