"""From a row or a record to a post, the same way for every format."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from engine.identity import ids
from engine.identity.rows import Origin
from engine.post import Post
from engine.reading import bulk, dating, limits, times, values
from engine.reading.job import Batch, Job, Unreadable
from engine.reading.layouts import DELETED_IDS, LABELS, RECORDS
from engine.reading.pickers import Shape, follow, named_columns
from engine.reading.rejected import Rejected
from engine.text.safety import one_line

_CLOCK_SLACK = 600
# A time with no zone is within 14 hours of UTC, and a bare date within a day more.
_ZONE_SLACK = 38 * 3600
_WIDEST_ZONE, _ZONE_STEP = 14 * 3600, 15 * 60
_SHAPES_KEPT = 2_000
_PLACES_PER_LINE = 1 << 30


class Builder:
    """Gathers the posts and rejections of one batch after another."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.batch = Batch()
        self.source = job.cursor.source
        self._cursor = job.cursor
        self._shapes: dict[tuple[str, ...], Shape] = {}
        # Posts whose id depends on what the rest of the batch shows, to be made again at its end.
        self._doubtful: list[tuple[int, Shape, Any, int]] = []
        self._in_doubt = False
        self._deciding = False

    def shape_of(self, record: dict[str, Any]) -> Shape:
        keys = tuple(record)
        shape = self._shapes.get(keys)
        if shape is None:
            if len(self._shapes) > _SHAPES_KEPT:
                self._shapes.clear()
            shape = self._shapes[keys] = Shape(list(keys), RECORDS, self.job)
        return shape

    def reject(self, line: int, reason: str) -> None:
        self.batch.rejected.append(Rejected(self.job.name, line, reason))

    def add(self, shape: Shape, record: Any, line: int, *, is_quoted: bool = False) -> bool:
        """Make a post of the record, or return False if it has no text."""
        text = self._text(shape, record)
        if not shape.simple:
            if str(shape.pick("visibility", record)).strip().lower() in ("private", "direct"):
                self.reject(line, "a private or direct post, which is not read")
                return True
            if type(quoted := shape.pick("quoted", record)) is dict and not is_quoted:
                self.add(self.shape_of(quoted), quoted, line, is_quoted=True)
            text = self._with_quoted_context(shape, record, self._as_repost(shape, record, text))
        place = self._cursor.place = max(line * _PLACES_PER_LINE, self._cursor.place + 1)
        if not text:
            return False
        if len(text) > limits.POST_CHARACTERS:
            text = text[: limits.POST_CHARACTERS].rstrip()
            self.job.note("length", f"Posts were cut at the limit of {limits.POST_CHARACTERS:,} characters.")
        if not shape.used:
            self._first_use(shape)
        posts = self.batch.posts
        posts.append(self._post(shape, record, text, line, len(posts)))
        self.batch.places.append(place)
        if self._in_doubt:
            self._in_doubt = False
            self._doubtful.append((len(posts) - 1, shape, record, line))
        if self.job.label is not None:
            label = shape.pick("label", record)
            self.batch.labels.append("" if label is None else one_line(str(label)))
        return True

    def add_deletion(self, shape: Shape, record: dict[str, Any]) -> bool:
        """Note the post that a deletion notice names, or return False if the record is no such notice."""
        named: object = None
        if "delete" in record:
            named = next(filter(None, (follow(record, path.split(".")) for path in DELETED_IDS)), None)
        elif shape.pick("operation", record) == "delete":
            named = _bluesky_id(shape, record)
        if named:
            self.batch.deleted.append(ids.read_id(named).value)
        return bool(named)

    def takes_bulk(self, shape: Shape) -> bool:
        return shape.simple and self.job.label is None and {"id", "text"} <= shape.paths.keys()

    def add_bulk(self, shape: Shape, records: Sequence[Any], first_line: int) -> bool:
        """Make posts of all the records at once, or return False if they need adding one by one."""
        posts = bulk.ordinary_posts(shape, records, self._cursor)
        if posts:
            self._first_use(shape)
            self.batch.posts += posts
            self.batch.places += range(
                first_line * _PLACES_PER_LINE, (first_line + len(posts)) * _PLACES_PER_LINE, _PLACES_PER_LINE
            )
        return bool(posts)

    def finish(self) -> Batch:
        """The batch so far. A new one begins."""
        batch = self.batch
        self._deciding = True
        for position, shape, record, line in self._doubtful:
            batch.posts[position] = self._post(shape, record, batch.posts[position].text, line, position)
        if self._cursor.day_order and self._cursor.notes.pop("day order", ""):
            batch.redate = dating.redate_by(self.job.columns, self._cursor.day_order)
            for position, origin in batch.origins.items():
                if origin.written_time:
                    created_at, guess = batch.redate(origin.written_time)
                    batch.posts[position] = batch.posts[position]._replace(created_at=created_at, time_guess=guess)
        batch.source = self.source
        self._doubtful, self._deciding, self._in_doubt = [], False, False
        self._cursor.posts += len(batch.posts)
        self._cursor.deletions += len(batch.deleted)
        self.batch = Batch()
        return batch

    def _first_use(self, shape: Shape) -> None:
        shape.used = True
        if self._cursor.posts or self.batch.posts:
            return
        if shape.layout.name:
            self._cursor.format = f"{shape.layout.name} ({self._cursor.format})"
        if self.job.label is not None and "label" not in shape.paths:
            usual = ", ".join(LABELS.split()[1:])
            wanted = f"'{one_line(self.job.label)}'" if self.job.label else f"with a usual name ({usual})"
            raise Unreadable(f"has no label column {wanted}: name the column that holds the labels")
        for field, name in named_columns(self.job).items():
            if not shape.places.find(name):
                self.job.note(field, f"There is no column '{one_line(name)}' for the {field}, so that name was unused.")

    def _text(self, shape: Shape, record: Any) -> str:
        text = shape.text(record)
        if not shape.simple:
            if isinstance(literal := shape.pick("literal_text", record), str):
                return values.clean_text(literal)
            if isinstance(markup := shape.pick("html", record), str):
                return values.clean_text(_under_subject(shape, record, values.from_html(markup)))
            if isinstance(escaped := shape.pick("escaped_text", record), str):
                text = escaped.replace("\\n", "\n")
            if "subject" in shape.paths and isinstance(text, str):
                text = _under_subject(shape, record, text)
        if type(text) is not str:
            return str(text) if type(text) in (int, float) and text == text else ""
        if "&" in text and shape.layout.network != "bluesky":
            text = values.unescape(text)
        return values.clean_text(text)

    def _as_repost(self, shape: Shape, record: Any, text: str) -> str:
        """`RT @author: the whole original`, since the repost's own text is cut short or has lost that prefix."""
        if type(original := shape.pick("original", record)) is dict:
            inner = self.shape_of(original)
            whole = self._text(inner, original)
            author = _author(inner, original)
            if text.startswith("RT @") and (not author or author.isdigit()):
                author = text[4:].partition(":")[0][:100]
            return f"RT @{author}: {whole}" if whole and author else text or whole
        if text and not text.startswith("RT @") and self._is_repost(shape, record):
            author = values.read_author(shape.pick("repost_author", record))
            return f"RT @{author}: {text}" if author else text
        return text

    @staticmethod
    def _is_repost(shape: Shape, record: Any) -> bool:
        """False where one column serves both reposts and quotes, and this is a quote."""
        return "repost_kind" not in shape.paths or str(shape.pick("repost_kind", record)).strip().lower() == "retweet"

    def _with_quoted_context(self, shape: Shape, record: Any, text: str) -> str:
        """A quoted post that is no result of its own follows the quoting one's words, so that it is not lost."""
        if type(quoted := shape.pick("quoted_context", record)) is not dict:
            return text
        inner = self.shape_of(quoted)
        said, author = self._text(inner, quoted), _author(inner, quoted)
        return f"{text}\n\nQT{f' @{author}' if author else ''}: {said}" if said and text else text

    def _post(self, shape: Shape, record: Any, text: str, line: int, position: int) -> Post:
        author = _author(shape, record)
        link = None if shape.simple else values.read_link(shape.pick("link", record))
        key, is_x = shape.id(record), shape.ids_are_x
        if type(key) is str and key[-2:] != "00" and ids.is_long_number(key):
            self._cursor.whole_ids += 1
            unique, number = True, int(key)
        else:
            is_x = is_x or bool(ids.id_in_link(str(key)))
            key, unique, number = self._unusual_id(shape, record, link)
        is_x = is_x or bool(link and ids.id_in_link(link))
        created_at, written = self._time(shape, record, number, is_x, line)
        guess, clock = 0, None
        if written:
            created_at, guess, notes = dating.date_by(self.job.columns, self._cursor.day_order, written)
            self._cursor.notes |= notes
            clock = dating.wall_clock(times.read_time(written)[0])
        is_global = unique and ids.is_global(key)
        if written or not is_global:
            self.batch.origins[position] = Origin(key, is_global, written, clock)
        if not unique:
            key = ids.digest(author, clock or created_at, text)
        if shape.simple:
            return Post(key, text, created_at, author, time_guess=guess)
        try:
            latitude, longitude = _point(shape, record)
        except ValueError:
            latitude = longitude = None
            self.job.note("position", f"Positions not in decimal degrees were left out, the first at line {line}.")
        first_id, edited_at = _edit(shape, record, key)
        return Post(
            first_id,
            text,
            created_at,
            author,
            values.read_language(shape.pick("language", record)),
            link or (_link_to(shape.layout.network, key) if unique else None),
            latitude,
            longitude,
            self._referenced(shape, record, "original", "repost_of") if self._is_repost(shape, record) else None,
            shape.details(record) if shape.details else None,
            self._referenced(shape, record, "quoted", "quote_of"),
            str(shape.pick("deleted", record)).lower() == "true",
            edited_at,
            guess,
        )

    def _unusual_id(self, shape: Shape, record: Any, link: str | None) -> ids.Id:
        if bluesky_id := _bluesky_id(shape, record):
            return ids.read_id(bluesky_id)
        own = ids.read_id(shape.id(record))
        if link and (linked := ids.id_in_link(link)):
            # An intact tweet id outranks the link, which might be to a post that this one mentions.
            rounded = own.value.endswith("00") and abs(own.number - int(linked)) < 10**5
            if rounded or not (own.unique and own.number):
                return ids.Id(linked, True, int(linked))
        if not (own.unique and own.number):
            return own
        if not ids.is_round(own.value):
            self._cursor.whole_ids += 1
        elif not self._deciding:
            self._cursor.round_ids += 1
            self._in_doubt = True
        elif ids.were_rounded(own.number, self._cursor.round_ids, self._cursor.whole_ids):
            return own._replace(unique=False)
        return own

    def _time(self, shape: Shape, record: Any, id_number: int, is_x: bool, line: int) -> tuple[int | None, str | None]:
        """The time where the row settles it, or else its spelling where that needs a zone or a day order."""
        value = shape.time(record)
        if shape.simple and type(value) is str and value[-1:] == "Z":
            try:
                moment = datetime.fromisoformat(value)
                if moment.tzinfo and times.FIRST_YEAR <= moment.year <= times.LAST_YEAR:
                    return int(moment.timestamp()), None
            except ValueError:
                pass  # Another spelling, which is dealt with below.
        if type(value) is str and ":" not in value and ":" in (clock := str(shape.pick("clock", record))):
            value = f"{value.strip()} {clock.strip()}" if len(clock) < 18 else clock
        readings = () if value is None or value == "" else times.read_time(value)
        if "server_time" in shape.paths and (seen := times.read_time(shape.pick("server_time", record))):
            # The author's device sets a Bluesky post's time, and the post cannot be later than the server saw it.
            latest = _seconds(seen[0])
            if not readings or _seconds(readings[0]) > latest + _CLOCK_SLACK:
                return latest, None
        if len(readings) == 1 and not self._cursor.day_order:
            self._cursor.day_order = times.day_order_shown(value)
        if dating.needs_no_guess(readings):
            return _seconds(readings[0]), None
        if from_id := ids.tweet_time(id_number):
            gaps = [abs(dating.wall_clock(reading) - from_id) for reading in readings]
            # An id that matches the written time to the minute, in some zone, can only be X's.
            proven = any(gap < _WIDEST_ZONE and (gap + 60) % _ZONE_STEP <= 120 for gap in gaps)
            if proven or is_x and min(gaps, default=0) < _ZONE_SLACK:
                return from_id, None
        if not readings and value is not None and str(value).strip():
            self.job.note("undated", f"Times that could not be read were left out, the first at line {line}.")
        return None, str(value) if readings else None

    def _referenced(self, shape: Shape, record: Any, whole: str, id_only: str) -> str | None:
        """The id of the post that this one reposts or quotes, which the record may hold whole."""
        other = shape.pick(whole, record)
        value = self.shape_of(other).id(other) if type(other) is dict else shape.pick(id_only, record)
        found = ids.read_id(value) if value else ids.Id()
        return found.value if found.unique else None


def _seconds(moment: datetime) -> int:
    return int(moment.timestamp()) if moment.tzinfo else dating.wall_clock(moment)


def _under_subject(shape: Shape, record: Any, text: str) -> str:
    subject = shape.pick("subject", record)
    return f"{subject}\n\n{text}" if isinstance(subject, str) and not text.startswith(subject) else text


def _author(shape: Shape, record: Any) -> str | None:
    author = values.read_author(shape.author(record))
    # A Mastodon server leaves its own name off its accounts, and two servers may each have a "pell".
    if author and "@" not in author and (home := values.read_link(shape.pick("home", record))):
        return f"{author}@{home.split('/')[2].lower()}"
    return author


def _bluesky_id(shape: Shape, record: Any) -> str | None:
    record_key = shape.pick("record_key", record)
    return f"at://{_author(shape, record)}/app.bsky.feed.post/{record_key}" if record_key else None


def _edit(shape: Shape, record: Any, key: str) -> tuple[str, int | None]:
    """The id of the post's first version, and when this version was written if it is an edit."""
    first = re.search(r"[0-9]{15,20}", str(shape.pick("edit_history", record)))
    if first and first[0] != key and key.isdigit():  # X gives each edit a new id
        return first[0], ids.tweet_time(int(key))
    is_update = shape.pick("operation", record) == "update"
    edited = times.read_time(shape.pick("server_time" if is_update else "edited", record))
    return key, _seconds(edited[0]) if edited else None


def _point(shape: Shape, record: Any) -> tuple[float, float] | tuple[None, None]:
    if pair := shape.pick("lon_lat", record):
        return values.read_point(*reversed(values.read_pair(pair)))
    if pair := shape.pick("lat_lon", record):
        return values.read_point(*values.read_pair(pair))
    if shape.pick("place", record):
        return None, None
    return values.read_point(shape.pick("latitude", record), shape.pick("longitude", record))


def _link_to(network: str, key: str) -> str | None:
    if network == "x" and key.isdigit():
        return f"https://x.com/i/status/{key}"
    if network == "bluesky" and key.startswith("at://"):
        return f"https://bsky.app/profile/{key[5:].replace('/app.bsky.feed.post/', '/post/')}"
    return None
