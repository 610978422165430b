"""Commands that say what is happening, from files or from a workspace."""

import time
from argparse import Namespace
from typing import TYPE_CHECKING

import engine
from engine.api.basics import Post, Row, iso, one_line, parse_moment
from engine.api.text import term
from tui.commands.sources import files_or_workspace
from tui.marks import VERDICT_WORDS
from tui.output import emit, messages

if TYPE_CHECKING:
    from engine.api.triage import Figure, Tally

_BRIEF_FIELDS = (
    *("id", "text", "created_at", "author", "posts"),
    *("authors", "first_seen", "last_seen", "details", "deleted", "verdict", "false"),
)
_FIGURE_FIELDS = (
    *("measure", "value", "place", "current", "first_seen", "last_seen", "posts", "id"),
    *("kind", "low", "stated", "qualifier", "status", "sources", "history"),
)


def _figure_row(figure: "Figure", tally: "Tally", post: Post | None) -> Row:
    return {
        "measure": figure.measure,
        "value": int(figure.value),
        "place": figure.place,
        "current": figure.current,
        "first_seen": iso(figure.first_seen),
        "last_seen": iso(figure.last_seen),
        "posts": figure.posts,
        "id": post.id if post else None,
        "kind": figure.kind or None,
        "low": int(figure.low),
        "stated": figure.amount,
        "qualifier": figure.qualifier or None,
        "status": figure.status,
        "sources": figure.sources,
        "history": tally.story(len(tally.history)) if figure.status == "current" else None,
    }


def _marked(row: Row) -> str:
    marks = VERDICT_WORDS.get(row["verdict"]), row["false"] and "false", row["deleted"] and "deleted"
    return "".join(f"[{mark}] " for mark in marks if mark) + row["text"]


def brief(arguments: Namespace) -> None:
    if since := arguments.since:
        parse_moment(since, time.time())  # before the files are read, which may take a while
    with files_or_workspace(arguments, term("since", since) if since else "") as source:
        if isinstance(source, engine.Analysis):
            briefed = source.brief(arguments.seed, arguments.top, since, arguments.encode)
        else:
            briefed = source.brief(arguments.top)
    if since and not briefed:
        messages.say(f"No post is from {one_line(since)} or later.")
    rows = (
        {"id": post.id, "text": post.text, "created_at": iso(post.created_at), "author": post.author, "posts": posts}
        | {"authors": authors or None, "first_seen": iso(first), "last_seen": iso(last)}
        | {"details": post.details, "deleted": bool(post.deleted), "verdict": verdict, "false": is_false}
        for post, posts, authors, first, last, verdict, is_false in briefed
    )
    table = {"first_seen": None, "posts": None, "text": _marked}
    emit(rows, _BRIEF_FIELDS, arguments.format, table)


def figures(arguments: Namespace) -> None:
    with files_or_workspace(arguments) as source:
        if isinstance(source, engine.Analysis):
            board = source.figures(arguments.seed, arguments.encode)
            posts = source.posts.at([figure.row for figure in board.figures])
        else:
            board = source.figures
            posts = source.store.at([figure.row for figure in board.figures])
    if not board.tallies:
        messages.say("No relevant post reports a count.")
    rows = [_figure_row(figure, tally, posts.get(figure.row)) for tally in board.tallies for figure in tally.figures]
    table = {
        "measure": lambda row: f"{row['measure']} {row['kind'] or ''}",
        "count": lambda row: row["stated"],
        "place": lambda row: (row["place"] or "whole event")[:20],
        "status": None,
        "sources": None,
        "history": None,
    }
    emit(sorted(rows, key=lambda row: not row["current"]), _FIGURE_FIELDS, arguments.format, table)
