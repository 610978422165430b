"""Deleting posts for good, from the store and from everything made of them."""

import time
from contextlib import suppress

import numpy as np
from filelock import Timeout

from engine.errors import WatchfloorError
from engine.progress import Progress, silent
from engine.service.publisher import Publisher, complete_snapshot
from engine.service.status import engine_lock
from engine.snapshot.tables import DamagedSnapshot
from engine.workspace.database import storage_errors
from engine.workspace.workspace import Workspace

_LONGEST_WAIT_SECONDS = 600


def purge(workspace: Workspace, before: int | None, author: str | None, progress: Progress = silent) -> int:
    """Delete the posts that meet both conditions, where given, and return how many there were."""
    author = (author or "").strip().lstrip("@")
    if before is None and not author:
        raise WatchfloorError("Say which posts to purge, with --older-than or --author.")
    doomed = workspace.posts.matching(before, author or None)
    if doomed:
        workspace.decisions.hand_on(_heirs(workspace, doomed))
        workspace.posts.purge(list(doomed))
    # Also when nothing matched, so that running it again finishes a purge that was cut short.
    with storage_errors(workspace.snapshot):
        _rebuild(workspace, progress)
    progress("wiping the databases", 0, 0)
    for store in (workspace.posts, workspace.decisions):
        store.database.scrub()
    return len(doomed)


def _heirs(workspace: Workspace, doomed: dict[int, str]) -> dict[str, str | None]:
    """For each doomed post that carries a verdict, a copy that will carry it from now on."""
    judged = {entry.post_id for entry in workspace.decisions.after(0)}
    carriers = {row: post_id for row, post_id in doomed.items() if post_id in judged}
    if not carriers:
        return {}
    corpus = complete_snapshot(workspace).corpus
    staying = ~np.isin(corpus.post_row, list(doomed))
    heir_rows = np.zeros(corpus.text_count, np.int64)
    heir_rows[corpus.post_story[staying]] = corpus.post_row[staying]
    rows = heir_rows[corpus.post_story[corpus.posts_at(np.array(list(carriers)))]].tolist()
    heirs = workspace.posts.at(rows)
    return {
        post_id: heirs[row].id if row in heirs else None for post_id, row in zip(carriers.values(), rows, strict=True)
    }


def _rebuild(workspace: Workspace, progress: Progress) -> None:
    """Rebuild the snapshot, or wait for the engine to."""
    publisher, purges = Publisher(workspace), workspace.posts.totals().purges
    for _ in range(_LONGEST_WAIT_SECONDS * 5):
        with suppress(Timeout), engine_lock(workspace.folder).acquire(timeout=0):
            publisher.repair()
            return publisher.index_new_posts(progress)
        with suppress(DamagedSnapshot):
            index, encodings = publisher.folder.index.read(), publisher.folder.encodings.read()
            if index and index.facts["purges"] >= purges and (not encodings or encodings.facts["index"] == index.epoch):
                return None
        progress("waiting for the engine to rebuild its snapshot", 0, 0)
        time.sleep(0.2)
    raise WatchfloorError("The posts are deleted, but the engine has not rebuilt its snapshot. Restart it.")
