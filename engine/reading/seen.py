"""Giving each post once in a single run, under the id that the user's own file has for it where that is safe."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import orjson

from engine.reading import ids
from engine.reading.job import Batch

if TYPE_CHECKING:
    import sqlite3

_IDS_IN_MEMORY = 1_000_000


class Seen:
    def __init__(self, several_files: bool) -> None:
        self._several_files = several_files
        self._recent: set[str] = set()
        self._older: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._older:
            self._older.close()

    def fresh(self, batch: Batch, file_number: int) -> Sequence[int]:
        """The places of the batch's new posts. Those with a local id that no other post has are given it back."""
        posts, recent = batch.posts, self._recent
        given = {post.id for post in posts}
        # No id holds a tab, so keys made with one cannot be taken for ids.
        local_keys = {
            place: (f"{posts[place].id}\t{local}", f"{posts[place].id}\t\t{file_number}", local)
            for place, local in batch.local_ids.items()
        }
        twins = self._twins(batch)
        self._recall(chain(given, *local_keys.values(), *twins.values()))
        if not local_keys and not twins and len(given) == len(posts) and recent.isdisjoint(given):
            recent |= given
            return range(len(posts))
        places = []
        for place, post in enumerate(posts):
            if place in twins:
                own, twin = twins[place]
                if twin in recent:
                    continue
                recent.add(own)
            if place in local_keys:
                with_local, in_this_file, local = local_keys[place]
                # Rows that one file numbers differently are different posts, even if they say the same.
                if post.id in recent and (with_local in recent or in_this_file not in recent or local in recent):
                    continue
                if local not in recent:
                    posts[place] = post._replace(id=local)
                recent.update(local_keys[place])
            elif post.id in recent:
                continue
            recent.add(post.id)
            places.append(place)
        return places

    def _twins(self, batch: Batch) -> dict[int, tuple[str, str]]:
        """A key for each post and for its twin: the same author, time and text, with its id ruined in just one file."""
        twins = {}
        for place, post in enumerate(batch.posts if self._several_files else ()):
            if post.author and post.created_at:
                digest = ids.digest(post.author, post.created_at, post.text)
                ruined, intact = f"\t{digest}", f"\t\t{digest}"
                twins[place] = (ruined, intact) if post.id == digest else (intact, ruined)
        return twins

    def _recall(self, keys: Iterable[str]) -> None:
        """Bring back any of these keys that went to disk, which is how memory stays flat for any number of posts."""
        if len(self._recent) > _IDS_IN_MEMORY:
            if not self._older:
                import sqlite3

                self._older = sqlite3.connect("")  # A temporary file, deleted on closing.
                self._older.execute("CREATE TABLE seen (id TEXT PRIMARY KEY) WITHOUT ROWID")
            with self._older:
                self._older.executemany("INSERT OR IGNORE INTO seen VALUES (?)", zip(sorted(self._recent)))
            self._recent.clear()
        if self._older:
            query = "SELECT id FROM seen WHERE id IN (SELECT value FROM json_each(?))"
            self._recent.update(key for (key,) in self._older.execute(query, (orjson.dumps(list(keys)).decode(),)))
