"""Every format that we know, as data: how to recognise it and where it keeps each field.

A field lists column names or dotted JSON paths, and the first with a value in a record is used. Names after a `|` are
tried only when the file has none of those before it, and then only the first that it has. A step such as
`type=retweeted` picks from a list.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Layout:
    name: str
    marks: tuple[str, ...]
    """Sets of columns or top-level keys, any one of which identifies the format."""
    fields: Mapping[str, str]
    network: str = ""
    """`x`, `bluesky` or `mastodon`, when the format holds nothing else."""
    only: tuple[str, str] | None = None
    """A path and its value in records that are posts. Other records give nothing."""
    unquoted: bool = False
    """A table whose quotation marks belong to the text."""
    keeps_details: bool = False
    """Whether its other columns may be what a person wrote into a form, rather than an export's bookkeeping."""


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """A name without case, spaces or punctuation, so that `Tweet ID` is `tweet_id`. A leading `_` stays."""
    name = name.strip().casefold()
    return "_" * name.startswith("_") + re.sub(r"[\W_]+", "", name)


USUAL = {
    "id": "id_str tweet_id status_id post_id uri id | message_id item_id doc_id document_id uuid _id",
    "text": "extended_tweet.full_text full_text tweet_text text | raw_content tweet tweets content body post_text"
    " message tweet_content tweet_body post_content message_text status_text text_content post caption comment"
    " selftext texto texte mensaje",
    "time": "unix_timestamp created_at created_utc timestamp datetime | tweet_created_at tweet_created created_time"
    " created date_created creation_date creation_time create_time published_at published"
    " posted_at posted tweet_date tweet_time post_date date"
    " time timestamp_ms fecha",
    "clock": "time",
    "author": "author.username author.handle user.screen_name user.username screen_name author_handle author_username"
    " handle username from_user author user account | author_name user.name author.name autor usuario author_id"
    " user_id",
    "language": "lang language | language_guess tweet_language",
    "link": "tweet_url status_url tweet_link post_url permalink | url link",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
    "lon_lat": "coordinates.coordinates",
    "original": "retweeted_status",
    "repost_of": "repost_of retweet_id retweeted_status.id_str retweeted_status.id",
    "quoted": "quoted_status",
    "quote_of": "quote_of",
    "edited": "edited_at",
    "deleted": "deleted",
    "visibility": "visibility",
}
LABELS = "| label target class_label relevant relevance informativeness on_topic class humaid_class"

ANY = Layout("", (), USUAL, keeps_details=True)


def is_usual_name(name: str) -> bool:
    return plain_name(name) in map(plain_name, " ".join(USUAL[field] for field in ("id", "time", "author")).split())


def _table(name: str, *marks: str, network: str = "", unquoted: bool = False, **fields: str) -> Layout:
    return Layout(name, marks, USUAL | fields, network, unquoted=unquoted)


TABLES = (
    _table(
        "twarc-csv",
        "author.username referenced_tweets.retweeted.id",
        "author.username __twarc.version",
        network="x",
        text="",
        escaped_text="text",
        author="author.username author_id",
        lon_lat="geo.coordinates.coordinates",
        repost_of="referenced_tweets.retweeted.id",
        repost_author="retweeted_username",
        edit_history="edit_history_tweet_ids",
    ),
    _table(
        "twarc",
        "tweet_type retweet_or_quote_id",
        network="x",
        lon_lat="coordinates",
        repost_of="retweet_or_quote_id",
        repost_author="retweet_or_quote_screen_name",
        repost_kind="tweet_type",
    ),
    _table(
        "Hydrator",
        "retweet_screen_name user_screen_name",
        network="x",
        lon_lat="coordinates",
        repost_of="retweet_id reweet_id",
        repost_author="retweet_screen_name",
    ),
    _table("TAGS", "from_user id_str", network="x", lat_lon="geo_coordinates"),
    _table("4CAT", "thread_id body", repost_author="retweeted_user", latitude="", longitude=""),
    _table("Brandwatch", "query_id full_text", "full_text page_type", repost_of="x_repost_of twitter_retweet_of"),
    _table(
        "Meltwater",
        "hit_sentence",
        text="hit_sentence opening_text headline title",
        author="influencer author_handle author_name",
    ),
    # Its points are inferred from a city or a country.
    _table(
        "Talkwalker",
        "content extra_author_attributes.short_name",
        "content search_indexed",
        text="content title",
        author="extra_author_attributes.short_name extra_author_attributes.name",
    ),
    _table(
        "Mastodon",
        "content spoiler_text",
        "content account.acct",
        network="mastodon",
        id="uri url",
        text="",
        html="content",
        subject="spoiler_text",
        author="account.acct account.username",
        home="account.url uri",
    ),
    _table("Meta Content Library", "mcl_url", author="post_owner.username post_owner.name", link="mcl_url"),
    Layout(
        "Ushahidi",
        ("incident_title description",),
        USUAL | {"id": "serial # id", "text": "description", "subject": "incident_title", "time": "incident_date"},
        keeps_details=True,
    ),
    # Its `location` is the profile's, not the post's.
    _table("Kaggle", "id keyword location text"),
    _table("CrisisMMD", "tweet_text image_id", unquoted=True),
    _table("research table", "tweet_id tweet_text", "tweet_id tweet"),
)

HEADERLESS = (
    # tweetCoords.csv: the pattern of its fifth column, and names for all twelve.
    (4, re.compile(r"POINT ?\("), ["id", "created_at", "text", "user_id", "", "", "lon", "lat", "", "", "lang", ""]),
)

QUOTED_CONTEXT = "quoted_in_includes"
"""Where a quoted post goes that a page of X API v2 gives as context, not as a result."""
_WEB_USER = "core.user_results.result"
_V1 = {
    "id": "id_str id",
    "text": "extended_tweet.full_text full_text text",
    "time": "created_at",
    "author": "user.screen_name user.id_str",
    "language": "lang",
    "lon_lat": "coordinates.coordinates",
    "lat_lon": "geo.coordinates",
    "original": "retweeted_status",
    "quoted": "quoted_status",
    "edit_history": "edit_history.initial_tweet_id edit_info.edit.initialTweetId",
}


def _jetstream(commit: str, server_time: str) -> dict[str, str]:
    return {
        "record_key": f"{commit}rkey",
        "text": f"{commit}record.text",
        "time": f"{commit}record.createdAt",
        "server_time": server_time,
        "operation": f"{commit}operation",
        "author": "did",
        "language": f"{commit}record.langs.0",
    }


_BLUESKY_POST = "app.bsky.feed.post"

RECORDS = (
    Layout("X API v1.1", ("id_str user",), _V1, "x"),
    Layout("X archive", ("id_str full_text",), _V1, "x"),
    Layout(
        "X API v2",
        tuple(f"id text {key}" for key in ("edit_history_tweet_ids", "referenced_tweets", "public_metrics")),
        {
            "id": "id",
            "text": "note_tweet.text text",
            "time": "created_at",
            "author": "author.username author_id",
            "language": "lang",
            "lon_lat": "geo.coordinates.coordinates",
            "original": "referenced_tweets.type=retweeted",
            "quoted": "referenced_tweets.type=quoted",
            "quoted_context": QUOTED_CONTEXT,
            "edit_history": "edit_history_tweet_ids.0",
        },
        "x",
    ),
    Layout(
        "snscrape",
        ("renderedContent",),
        {
            "id": "id",
            "text": "rawContent content",
            "time": "date",
            "author": "user.username user.id",
            "language": "lang",
            "link": "url",
            "latitude": "coordinates.latitude",
            "longitude": "coordinates.longitude",
            "place": "place.fullName",  # With a place, the point may be a corner of its box.
            "original": "retweetedTweet",
            "quoted": "quotedTweet",
        },
        "x",
    ),
    Layout(
        "Zeeschuimer or 4CAT",
        ("legacy",),
        {
            "id": "rest_id legacy.id_str",
            "literal_text": "note_tweet.note_tweet_results.result.text",
            "text": "legacy.full_text",
            "time": "legacy.created_at",
            "author": f"{_WEB_USER}.core.screen_name {_WEB_USER}.legacy.screen_name user.screen_name"
            " legacy.user_id_str",
            "language": "legacy.lang",
            "lon_lat": "legacy.coordinates.coordinates",
            "original": "legacy.retweeted_status_result.result.tweet legacy.retweeted_status_result.result",
            "quoted": "quoted_status_result.result.tweet quoted_status_result.result",
            "edit_history": "edit_control.initial_tweet_id edit_control.edit_tweet_ids.0",
        },
        "x",
    ),
    Layout(
        "Bluesky",
        ("uri record", "uri value author"),
        {
            "id": "uri",
            "text": "record.text value.text",
            "time": "record.createdAt record.created_at value.createdAt",
            "server_time": "indexedAt",
            "author": "author.handle author.did",
            "language": "record.langs.0 value.langs.0",
            "quoted": "embed.record.record embed.record",
        },
        "bluesky",
    ),
    Layout(
        "Bluesky Jetstream",
        ("did time_us commit",),
        _jetstream("commit.", "time_us"),
        "bluesky",
        only=("commit.collection", _BLUESKY_POST),
    ),
    Layout(
        "Bluesky Jetstream",
        ("did collection rkey",),
        _jetstream("", "time"),
        "bluesky",
        only=("collection", _BLUESKY_POST),
    ),
    Layout(
        "Mastodon",
        ("account content spoiler_text", "account content visibility", "account content reblog"),
        {
            "id": "uri url",
            "html": "content",
            "subject": "spoiler_text",
            "time": "created_at",
            "author": "account.acct account.username",
            "language": "language",
            "link": "url",
            "visibility": "visibility",
            "original": "reblog",
            "quoted": "quote.quoted_status",
            "edited": "edited_at",
            "home": "account.url uri",
        },
        "mastodon",
    ),
)

WRAPPERS = ("statuses", "posts", "feed", "tweets", "data", "results", "items", "records", "messages", "hits")
"""Keys that hold a list of records, or one."""
SINGLE_WRAPPERS = ("tweet", "post", "status", "payload", "_source", "doc")
DELETED_IDS = ("delete.status.id_str", "delete.status.id", "delete.tweet.id")
"""Where X's deletion notices name the post."""
NOTICES = frozenset(
    {"delete", "limit", "warning", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "errors", "meta"}
    | {"search_metadata", "cursor", "includes", "__twarc"}
)
"""Keys of the bookkeeping that streams mix in with posts."""


def recognise(names: Collection[str], known: tuple[Layout, ...]) -> Layout:
    """The layout that has these plain names, or else the one that goes by usual names."""
    for layout in known:
        if any(all(plain_name(name) in names for name in mark.split()) for mark in layout.marks):
            return layout
    return ANY
