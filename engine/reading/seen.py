"""Giving each post once in a single run, under the id that the user's own file has for it where that is safe."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import orjson

from engine.reading.job import Batch

if TYPE_CHECKING:
    import sqlite3

_IDS_IN_MEMORY = 1_000_000


class Seen:
    def __init__(self) -> None:
        self._recent: set[str] = set()
        self._older: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._older:
            self._older.close()

    def fresh(self, batch: Batch, file_number: int) -> Sequence[int]:
        """The places of the batch's new posts. Those with a local id that no other post has are given it back."""
        posts, recent = batch.posts, self._recent
        keys = {
            place: (f"{posts[place].id}\0{local}", f"{posts[place].id}\0\0{file_number}", local)
            for place, local in batch.local_ids.items()
        }
        if len(recent) > _IDS_IN_MEMORY:
            self._move_to_disk()
        if self._older:
            asked = orjson.dumps([post.id for post in posts] + [key for three in keys.values() for key in three])
            query = "SELECT id FROM seen WHERE id IN (SELECT value FROM json_each(?))"
            recent.update(key for (key,) in self._older.execute(query, (asked.decode(),)))
        given = {post.id for post in posts}
        if not keys and len(given) == len(posts) and recent.isdisjoint(given):
            recent |= given
            return range(len(posts))
        places = []
        for place, post in enumerate(posts):
            if place in keys:
                with_local, in_this_file, local = keys[place]
                # Rows that one file numbers differently are different posts, even if they say the same.
                if post.id in recent and (with_local in recent or in_this_file not in recent or local in recent):
                    continue
                if local not in recent:
                    posts[place] = post._replace(id=local)
                recent.update(keys[place])
            elif post.id in recent:
                continue
            recent.add(post.id)
            places.append(place)
        return places

    def _move_to_disk(self) -> None:
        """Keep memory flat for any number of posts."""
        import sqlite3

        if not self._older:
            self._older = sqlite3.connect("")  # A temporary file, deleted on closing.
            self._older.execute("CREATE TABLE seen (id TEXT PRIMARY KEY) WITHOUT ROWID")
        with self._older:
            self._older.executemany("INSERT OR IGNORE INTO seen VALUES (?)", zip(sorted(self._recent)))
        self._recent.clear()
