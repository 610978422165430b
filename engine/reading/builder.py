"""From a row or a record to a post, the same way for every format."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from engine.post import Post
from engine.reading import bulk, ids, limits, times, values
from engine.reading.columns import parse_zone
from engine.reading.job import Batch, Job, Unreadable
from engine.reading.layouts import LABELS, RECORDS
from engine.reading.pickers import Shape, named_columns
from engine.reading.rejected import Rejected
from engine.text.safety import one_line

_CLOCK_SLACK = 600
# A time with no zone is within 14 hours of UTC, and a bare date within a day more.
_ZONE_SLACK = 38 * 3600
_SHAPES_KEPT = 2_000


class Builder:
    """Gathers the posts and rejections of one batch after another."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.batch = Batch()
        self._cursor = job.cursor
        self._zone = parse_zone(job.columns["zone"]) if "zone" in job.columns else None
        self._stated_order = job.columns.get("dates", "").lower()
        self._shapes: dict[tuple[str, ...], Shape] = {}
        # Posts whose date or id depends on what the rest of the batch shows, to be made again at its end.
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

    def add(self, shape: Shape, record: Any, line: int) -> bool:
        """Make a post of the record, or return False if it has no text."""
        text = self._text(shape, record)
        if not shape.simple:
            if shape.pick("visibility", record) in ("private", "direct"):
                self.reject(line, "a private or direct post, which is not read")
                return True
            text = self._as_repost(shape, record, text)
        if not text:
            return False
        if len(text) > limits.POST_CHARACTERS:
            text = text[: limits.POST_CHARACTERS].rstrip()
            self.job.note("length", f"Posts were cut at the limit of {limits.POST_CHARACTERS:,} characters.")
        if not shape.used:
            self._first_use(shape)
        posts = self.batch.posts
        posts.append(self._post(shape, record, text, line, len(posts)))
        if self._in_doubt:
            self._in_doubt = False
            self._doubtful.append((len(posts) - 1, shape, record, line))
        if self.job.label is not None:
            label = shape.pick("label", record)
            self.batch.labels.append("" if label is None else one_line(str(label)))
        return True

    def takes_bulk(self, shape: Shape) -> bool:
        return shape.simple and self.job.label is None and {"id", "text"} <= shape.paths.keys()

    def add_bulk(self, shape: Shape, records: Sequence[Any]) -> bool:
        """Make posts of all the records at once, or return False if they need adding one by one."""
        posts = bulk.ordinary_posts(shape, records, self._cursor)
        if posts:
            self._first_use(shape)
            self.batch.posts += posts
        return bool(posts)

    def finish(self) -> Batch:
        """The batch so far. A new one begins."""
        batch = self.batch
        self._deciding = True
        for place, shape, record, line in self._doubtful:
            batch.posts[place] = self._post(shape, record, batch.posts[place].text, line, place)
        self._doubtful, self._deciding, self._in_doubt = [], False, False
        self._cursor.posts += len(batch.posts)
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
                subject = shape.pick("subject", record)
                return values.clean_text(f"{subject if isinstance(subject, str) else ''}\n\n{values.from_html(markup)}")
            if isinstance(escaped := shape.pick("escaped_text", record), str):
                text = escaped.replace("\\n", "\n")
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
            author = values.read_author(inner.author(original))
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

    def _post(self, shape: Shape, record: Any, text: str, line: int, place: int) -> Post:
        author = values.read_author(shape.author(record))
        link = None if shape.simple else values.read_link(shape.pick("link", record))
        key = shape.id(record)
        if type(key) is str and key[-2:] != "00" and ids.is_long_number(key):
            self._cursor.whole_ids += 1
            unique, number = True, int(key)
        else:
            key, unique, number = self._unusual_id(shape, record, author, link)
        created_at = self._time(shape, record, number, line)
        if not unique:
            if key:
                self.batch.local_ids[place] = key
            key = ids.digest(author, created_at, text)
        if shape.simple:
            return Post(key, text, created_at, author)
        language = values.read_language(shape.pick("language", record))
        link = link or (_link_to(shape.layout.network, key) if unique else None)
        try:
            latitude, longitude = _point(shape, record)
        except ValueError:
            latitude = longitude = None
            self.job.note("position", f"Positions not in decimal degrees were left out, the first at line {line}.")
        return Post(key, text, created_at, author, language, link, latitude, longitude, self._source(shape, record))

    def _unusual_id(self, shape: Shape, record: Any, author: str | None, link: str | None) -> ids.Id:
        if record_key := shape.pick("record_key", record):
            return ids.read_id(f"at://{author}/app.bsky.feed.post/{record_key}")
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

    def _time(self, shape: Shape, record: Any, id_number: int, line: int) -> int | None:
        value = shape.time(record)
        if shape.simple and type(value) is str and value[-1:] == "Z":
            try:
                moment = datetime.fromisoformat(value)
                if moment.tzinfo and times.FIRST_YEAR <= moment.year <= times.LAST_YEAR:
                    return int(moment.timestamp())
            except ValueError:
                pass  # Another spelling, which is dealt with below.
        if type(value) is str and ":" not in value and ":" in (clock := str(shape.pick("clock", record))):
            value = f"{value.strip()} {clock.strip()}" if len(clock) < 18 else clock
        readings = () if value is None or value == "" else times.read_time(value)
        if "server_time" in shape.paths and (seen := times.read_time(shape.pick("server_time", record))):
            # The author's device sets a Bluesky post's time, and the post cannot be later than the server saw it.
            latest = self._seconds(seen[0])
            if not readings or self._seconds(readings[0]) > latest + _CLOCK_SLACK:
                return latest
        if len(readings) == 1 and not self._cursor.day_order:
            self._cursor.day_order = times.day_order_shown(value)
        if len(readings) == 1 and readings[0].tzinfo:
            return self._seconds(readings[0])
        from_id = ids.tweet_time(id_number)
        if from_id and (not readings or any(abs(self._seconds(r) - from_id) < _ZONE_SLACK for r in readings)):
            return from_id
        if readings:
            return self._assume_time(value, readings)
        if value is not None and str(value).strip():
            self.job.note("undated", f"Times that could not be read were left out, the first at line {line}.")
        return None

    def _assume_time(self, value: object, readings: times.Readings) -> int:
        order = self._stated_order or self._cursor.day_order
        if len(readings) > 1 and not order:
            order = times.likely_day_order(value)
            self._in_doubt = True
            if self._deciding:
                taken, other = ("day", "mdy") if order == "dmy" else ("month", "dmy")
                words = f"Dates could be day or month first and were read {taken} first: if not, use"
                self.job.note("day order", f"{words} --columns dates={other}.")
        moment = readings[-1 if order == "mdy" else 0]
        if not moment.tzinfo and not self._zone:
            self.job.note("zone", "Times have no zone and were read as UTC: if not, use --columns zone=Area/City.")
        return self._seconds(moment)

    def _seconds(self, moment: datetime) -> int:
        return int((moment if moment.tzinfo else moment.replace(tzinfo=self._zone or UTC)).timestamp())

    def _source(self, shape: Shape, record: Any) -> str | None:
        """The id of the post that this one reposts."""
        if type(original := shape.pick("original", record)) is dict:
            value = self.shape_of(original).id(original)
        else:
            value = shape.pick("repost_of", record)
        if not value or not self._is_repost(shape, record):
            return None
        source = ids.read_id(value)
        return source.value if source.unique else None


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
