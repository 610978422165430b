"""A workspace's stories and posts as rows."""

from collections.abc import Iterator

import numpy as np

from engine.clock import iso
from engine.handover.formats import Row
from engine.identity.ids import dates_from
from engine.identity.versions import Version
from engine.post import Post
from engine.text.contacts import mask_contacts
from engine.triage.ledger import Standing
from engine.triage.stories import describe, posts_by_story
from engine.triage.triage import Listing
from engine.urgency.kinds import KINDS

FIELDS = (
    *("id", "text", "created_at", "author", "verdict", "operator", "decided_at", "state", "notes", "disputed"),
    *("copies", "type", "link", "language", "latitude", "longitude", "repost_of"),
    *("details", "quote_of", "deleted", "earlier"),
)
_AT_ONCE = 5000


def source_link(post: Post) -> str | None:
    """The file's link to the post, or the one that a tweet id or a Mastodon or Bluesky id implies."""
    for link in (post.link, post.id):
        if link and link.lower().startswith(("https://", "http://")):
            return link
    if dates_from(post.id, post.created_at):
        return f"https://x.com/i/status/{post.id}"
    if post.id.startswith("at://") and "/app.bsky.feed.post/" in post.id:
        return "https://bsky.app/profile/" + post.id.removeprefix("at://").replace("/app.bsky.feed.post/", "/post/")
    return None


def shown_author(post: Post) -> str | None:
    """Messages from a hotline or a mailbox have a contact for an author. An account's name or number is not one."""
    author = post.author or ""
    numbered_on_x = author.isdigit() and dates_from(post.id, post.created_at)
    federated = post.id.startswith(("https://", "at://")) and author[:1] not in "+(0"
    is_account = not author or author.isidentifier() or numbered_on_x or federated
    return post.author if is_account else mask_contacts(post.author or "")


def export_rows(
    listing: Listing, *, every_post: bool = False, placed: bool = False, masked: bool = True
) -> Iterator[Row]:
    """A row for each decided story, or for every post. `placed` gives each copy with a position instead."""
    corpus = listing.snapshot.corpus
    decided = sorted(
        number
        for number, standing in listing.ledger.standings().items()
        if standing.is_decided and number < corpus.story_count
    )
    if every_post:
        rows = corpus.post_row
    elif placed:
        rows = corpus.post_row[np.concatenate([np.zeros(0, int), *posts_by_story(corpus, decided).values()])]
    else:
        stories = describe(listing.snapshot, listing.store, listing.labeller, decided)
        rows = np.array([story.row for story in stories.values()], int)
    kinds = np.full(corpus.text_count, len(KINDS))
    if encodings := listing.snapshot.encodings:
        kinds[encodings.texts] = encodings.kinds
    for start in range(0, len(rows), _AT_ONCE):
        some = rows[start : start + _AT_ONCE]
        stored, posts = listing.store.at(some.tolist()), corpus.posts_at(some)
        numbers, texts = corpus.post_story[posts], corpus.post_text[posts]
        earlier = listing.store.earlier_versions([post.id for post in stored.values()])
        facts = zip(
            some.tolist(), numbers.tolist(), corpus.copies[numbers].tolist(), kinds[texts].tolist(), strict=True
        )
        for row, number, copies, kind in facts:
            if row in stored and not (placed and stored[row].latitude is None):
                yield _row(
                    stored[row],
                    earlier.get(stored[row].id, []),
                    listing.ledger.standing(number),
                    copies,
                    (*KINDS, None)[kind],
                    masked,
                )


def _row(post: Post, earlier: list[Version], standing: Standing, copies: int, kind: str | None, masked: bool) -> Row:
    mask, link = mask_contacts if masked else str, source_link(post)
    return {
        "id": post.id,
        "text": mask(post.text),
        "created_at": iso(post.created_at),
        "author": shown_author(post) if masked else post.author,
        "verdict": standing.verdict,
        "operator": standing.operator,
        "decided_at": iso(standing.verdicts[0].at) if standing.verdicts else None,
        "state": standing.state,
        "notes": " | ".join(f"{note.operator}: {mask(note.value)}" for note in standing.notes) or None,
        "disputed": " | ".join(f"{entry.operator}: {entry.value}" for entry in standing.disputed) or None,
        "copies": copies,
        "type": kind,
        "link": link and mask(link),
        "language": post.language,
        "latitude": post.latitude,
        "longitude": post.longitude,
        "repost_of": post.repost_of,
        "details": post.details and mask(post.details),
        "quote_of": post.quote_of,
        "deleted": bool(post.deleted),
        "earlier": " | ".join(mask(version.text) for version in earlier) or None,
    }
