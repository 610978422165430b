"""A workspace as other Unix accounts see it. Only root can become them."""

import os
import stat
import tempfile
import traceback
from pathlib import Path

import pytest

from engine.errors import WatchfloorError
from engine.service.purge import purge
from engine.service.status import Status, StatusBoard, read_status
from engine.workspace import workspace as workspace_module
from engine.workspace.database import engine_runs
from engine.workspace.workspace import Workspace
from tests.service.helpers import held, ledger_of, store, take_in
from tests.support import posts_from
from tui.cli import main

pytestmark = pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="needs root")
TEAM, ANA, BEN, CY, STRANGER = range(61_000, 61_005)
POSTS = posts_from(f"the river is rising at {n} Mill Lane" for n in range(3))


def succeeds_as(user, work):
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    try:
        os.setgroups([] if user == STRANGER else [TEAM])
        os.setgid(user)
        os.setuid(user)
        os.umask(0o077)
        work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def shift(folder, drop, number, group=None):
    """A little of everything that writes to a workspace."""
    with Workspace(folder, create=True, group=group) as workspace:
        assert not engine_runs(folder)
        StatusBoard(folder, Status(beat=number)).beat()
        assert read_status(folder).beat == number + 1
        take_in(workspace, drop)
        store(workspace, [POSTS[number], POSTS[number]._replace(id=f"spam{number}", author="spam")])
        ledger_of(workspace, f"operator{number}").decide(POSTS[number], "verdict", "keep")
        assert purge(workspace, None, "spam").posts == 1
        assert main(["export", str(drop), "--workspace", str(folder)]) == 0


@pytest.fixture
def public(tmp_path, monkeypatch):
    """A folder that all may use. The code may lie where they cannot read it, so a rehearsal loads it first."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "drop").mkdir()

        (folder / "lexicon.txt").write_bytes(workspace_module._SHIPPED_LEXICON.read_bytes())
        monkeypatch.setattr(workspace_module, "_SHIPPED_LEXICON", folder / "lexicon.txt")
        shift(tmp_path / "rehearsal", folder / "drop", 0, str(TEAM))
        yield folder


def refused(folder):
    with pytest.raises(WatchfloorError, match="No permission"):
        Workspace(folder, only_reading=True)


def test_a_group_shares_every_file_and_others_are_kept_out(public):
    folder, drop = public / "made" / "team", public / "drop"
    assert succeeds_as(ANA, lambda: shift(folder, drop, 0, str(TEAM)))
    with Workspace(folder) as workspace:  # so that its log files are in use throughout
        assert succeeds_as(BEN, lambda: shift(folder, drop, 1))
        assert succeeds_as(CY, lambda: shift(folder, drop, 2, str(TEAM)))
        assert succeeds_as(STRANGER, lambda: refused(folder))
        assert held(workspace) == POSTS
        assert [entry.operator for entry in workspace.decisions.after(0)] == ["operator0", "operator1", "operator2"]
        found = {(path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) for path in (folder, *folder.rglob("*"))}
    assert found == {(TEAM, 0o2770), (TEAM, 0o660)}


def test_a_private_workspace_can_be_shared_later(public):
    folder, drop = public / "own", public / "drop"
    assert succeeds_as(ANA, lambda: shift(folder, drop, 0))
    assert succeeds_as(BEN, lambda: refused(folder))
    assert succeeds_as(ANA, lambda: Workspace(folder, group=str(TEAM)))
    assert succeeds_as(BEN, lambda: shift(folder, drop, 1))


def test_a_read_only_workspace_can_still_be_read(public):
    folder, drop = public / "own", public / "drop"
    assert succeeds_as(ANA, lambda: shift(folder, drop, 0))
    for path in (folder, *folder.rglob("*")):
        path.chmod(path.stat().st_mode & 0o555)

    def look():
        where = [str(drop), "--workspace", str(folder)]
        assert main(["status", *where]) == main(["export", *where, "--output", str(public / "out.jsonl")]) == 0
        with pytest.raises(WatchfloorError, match="read-only"):
            Workspace(folder)

    assert succeeds_as(ANA, look)
    assert POSTS[0].text in (public / "out.jsonl").read_text()
