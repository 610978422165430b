import pytest

from engine.pipeline.indexing import complete_snapshot
from engine.reading.files import read_posts
from engine.triage.triage import Triage
from engine.triage.view import View
from tests.service.helpers import held, take_in


class Folder:
    """A drop folder and its workspace, with an engine started afresh for each file."""

    def __init__(self, workspace, drop):
        self.workspace, self.drop = workspace, drop

    def land(self, name, content, mode="w"):
        with (self.drop / name).open(f"{mode}b") as file:
            file.write(content.encode() if isinstance(content, str) else content)
        return self.read()

    def read(self):
        take_in(self.workspace, self.drop)
        return self.posts

    @property
    def posts(self):
        return held(self.workspace)

    @property
    def texts(self):
        return sorted(post.text for post in self.posts)

    def one_shot(self):
        return list(read_posts([self.drop]))

    def look(self, terms=""):
        return Triage(self.workspace, "ana").look(View(filter=terms), complete_snapshot(self.workspace))

    def listed(self, terms=""):
        listing = self.look(terms)
        return listing.stories(listing.order.tolist())

    def decide(self, post, value, field="verdict"):
        self.look().ledger.decide(post, field, value)


@pytest.fixture
def folder(workspace, drop):
    return Folder(workspace, drop)
