import os

import pytest

from engine.reading.files import read_posts
from engine.workspace.workspace import Workspace
from sample_data import STORM


@pytest.fixture(autouse=True)
def own_surroundings(tmp_path_factory, monkeypatch):
    """No test sees the user's workspaces or settings, and none leaves its umask to the next."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    for name in ("WATCHFLOOR_WORKSPACE", "WATCHFLOOR_OPERATOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    umask = os.umask(0o022)
    yield
    os.umask(umask)


@pytest.fixture
def drop(tmp_path):
    (tmp_path / "drop").mkdir()
    return tmp_path / "drop"


@pytest.fixture
def workspace(tmp_path):
    with Workspace(tmp_path / "workspace", create=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def storm():
    return list(read_posts([STORM]))
