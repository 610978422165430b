"""What tests of several parts share."""

import json
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from engine.post import Post
from engine.service.engine import Engine

CASES = Path(__file__).with_name("cases")
START = 1_757_808_000  # 2025-09-14T00:00:00Z


def posts_from(texts, every=60, start=START):
    return [Post(f"test-post-{n:06}", text, start + n * every, f"author{n}") for n, text in enumerate(texts)]


def write_posts(path, posts):
    """A JSON Lines file that appears whole."""
    rows = (post.shown() for post in posts)
    draft = path.with_name(f"{path.name}.part")
    draft.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return draft.replace(path)


def wait_for(condition, seconds=120):
    """Poll until `condition` gives something true. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return outcome


@contextmanager
def serving(workspace, drop):
    """The real engine, on a thread of this process."""
    engine, started = Engine(workspace, drop.resolve()), threading.Event()
    thread = threading.Thread(target=engine.run, kwargs={"on_start": started.set}, daemon=True)
    thread.start()
    try:
        wait_for(started.is_set)
        yield engine
    finally:
        engine.stop()
        thread.join()
