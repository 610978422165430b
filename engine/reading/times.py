"""The many spellings of a time."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

Readings = tuple[datetime, ...]
"""Empty if the value is not a time, usually one, and two (day first, then month first) if it is ambiguous."""

YEARS = range(1990, 2100)

_MONTHS = {name: f"{n:02}" for n, name in enumerate(re.findall("...", "JanFebMarAprMayJunJulAugSepOctNovDec"), 1)}
_TWITTER = re.compile(rf"\w{{3}} ({'|'.join(_MONTHS)}) (\d\d) ([\d:]{{8}}) ([+-]\d{{4}}) (\d{{4}})").fullmatch
_NUMBER = re.compile(r"[0-9]{5,19}(?:[.,][0-9]+)?").fullmatch
_DAY_AND_MONTH = re.compile(r"(?:[^\W\d]+,? )?(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)(?![\d:])[, T]*(.*)").fullmatch
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
# A time with any other abbreviation counts as having no zone.
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_ZONE_HOURS |= {"JST": 9, "AEST": 10, "AEDT": 11}
# These are also the zones of Australia, Cuba, Malaysia and the Philippines.
_SHARED_ZONE_NAMES = ("EST", "CDT", "MST", "PST")


def read_time(value: object) -> Readings:
    return _checked_readings(value) if isinstance(value, str | int | float) and value not in ("", True, False) else ()


@lru_cache(maxsize=64)  # a row's time is asked for several times over
def _checked_readings(value: str | float) -> Readings:
    try:
        return tuple(reading for reading in _readings(value) if reading.year in YEARS)
    except (ValueError, ArithmeticError, OSError):
        return ()


def has_sure_zone(moment: datetime) -> bool:
    return bool(moment.tzinfo) and moment.tzname() not in _SHARED_ZONE_NAMES


def day_order_shown(value: object) -> str:
    """`dmy` or `mdy` when a date can be read only one way, which tells how the rest of its file is written."""
    if isinstance(value, str) and (found := _DAY_AND_MONTH(value.strip())):
        return "dmy" if int(found[1]) > 12 else "mdy" if int(found[2]) > 12 else ""
    return ""


def likely_day_order(value: object) -> str:
    """Month first is written with slashes, and shows itself by AM and PM or by leaving out zeros."""
    return "mdy" if re.search(r"^\d/|^\d\d/\d/|/.*[AP]M", str(value).strip(), re.I) else "dmy"


def _readings(value: str | float) -> Readings:
    if not isinstance(value, str):
        return _from_number(value)
    value = value.strip().strip("'\"")
    if len(value) > 80:
        return ()
    if found := _TWITTER(value):
        month, day, clock, offset, year = found.groups()
        return (datetime.fromisoformat(f"{year}-{_MONTHS[month]}-{day}T{clock}{offset}"),)
    if _NUMBER(value):
        return _from_number(float(value.replace(",", ".")))
    if found := _DAY_AND_MONTH(value):
        first, second, year = map(int, found.groups()[:3])
        clock = _spelled(f"2000-01-01 {found[4]}").timetz()
        year += 2000 * (year < 100)
        days = dict.fromkeys([(second, first), (first, second)])
        return tuple(datetime.combine(date(year, month, day), clock) for month, day in days if month <= 12)
    return (_spelled(value),)


def _from_number(number: float) -> Readings:
    if number < 100_000:
        return (_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400)),)
    if 1990e4 < number < 2100e4 or 1990e10 < number < 2100e10:  # 20170910, 20170910140307
        return (_spelled(f"{number:.0f}"),)
    for unit in (1, 1e3, 1e6, 1e9):
        if number < unit * 1e10:
            return (datetime.fromtimestamp(number // unit, UTC),)
    return ()


@lru_cache(maxsize=4096)
def _spelled(value: str) -> datetime:
    try:
        return datetime.fromisoformat(value)
    except ValueError:
        from dateutil import parser

    # dateutil reads GMT+3 the POSIX way, as three hours behind.
    value = re.sub(r"(?:UTC|GMT)(?=[+-]\d)| \(.*\)$", "", value)
    # A value with no year keeps the default's, and is dropped as out of range.
    moment = parser.parse(value, default=datetime(4, 1, 1), tzinfos=_zone_offset)
    moment.utcoffset()  # Raises ValueError for an offset of a day or more.
    return moment


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    return _ZONE_HOURS[name] * 3600 if offset is None and name in _ZONE_HOURS else offset
