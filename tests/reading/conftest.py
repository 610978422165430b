import json
from pathlib import Path

import pytest

from engine.reading.drop import DropFolder
from engine.reading.files import read_posts
from engine.workspace.posts import PostStore


class Reading:
    """Everything that one run over a file gives."""

    def __init__(self, path, columns=None):
        heard = []
        self.posts = list(read_posts(path, columns, heard.append))
        self.notes = [said.reason for said in heard if said.reason.endswith(".")]
        self.rejected = [said for said in heard if not said.reason.endswith(".")]
        self.texts = [post.text for post in self.posts]
        self.ids = [post.id for post in self.posts]
        self.times = [post.created_at for post in self.posts]
        self.bad_lines = [rejected.line for rejected in self.rejected]


class Store:
    """A drop folder and a real store of its posts."""

    def __init__(self, folder, quiet_seconds=0):
        self.folder, self.quiet_seconds = folder / "drop", quiet_seconds
        self.folder.mkdir()
        self.held = PostStore(folder)
        self.bookmarks, self.columns, self.latest, self.rejected = {}, {}, {}, {}
        self.delivered = 0
        self.restart()

    @property
    def posts(self):
        return {post.id: post for _, post in self.held.after(0, -1)}

    @property
    def unfinished(self):
        return self.held.database.rows("SELECT text FROM posts WHERE unfinished")

    def restart(self):
        self.drop = DropFolder(self.folder, self.bookmarks, self.columns.get, self.quiet_seconds)

    def scan(self):
        return [self.keep(arrival) for arrival in self.drop.arrivals()]

    def keep(self, arrival):
        self.held.store(arrival)
        earlier = [] if arrival.batch.is_first else self.rejected.get(arrival.file, [])
        self.rejected[arrival.file] = earlier + arrival.batch.rejected
        self.delivered += len(arrival.batch.posts)
        self.bookmarks[arrival.file], self.latest[arrival.file] = arrival.bookmark, arrival
        return arrival

    def write(self, name, content, mode="wb"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return path

    def append(self, name, content):
        self.write(name, content, "ab")
        return self.scan()

    @property
    def texts(self):
        return [post.text for post in self.posts.values()]


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).with_name("samples")


@pytest.fixture(scope="session")
def read_path():
    return Reading


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Save text, bytes or a list of JSON Lines records, and read the file."""
    folder = tmp_path_factory.mktemp("files")

    def save_and_read(content, name="posts.csv", columns=None):
        if isinstance(content, list):
            content, name = "".join(json.dumps(record) + "\n" for record in content), "posts.jsonl"
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Reading(folder / name, columns)

    return save_and_read


@pytest.fixture(scope="session")
def new_store(tmp_path_factory):
    return lambda quiet_seconds=0: Store(tmp_path_factory.mktemp("drop"), quiet_seconds)


@pytest.fixture
def store(new_store):
    return new_store()
