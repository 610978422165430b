import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from engine.encoder.encoder import Encoder
from engine.encoder.models import ENCODER
from engine.encoder.releases import RELEASES
from engine.errors import WatchfloorError
from engine.service import engine as engine_module
from engine.service.engine import AlreadyServed, Engine
from engine.service.launch import EngineKeeper
from engine.service.status import Status, StatusBoard, read_status
from engine.snapshot.snapshot import SnapshotStore
from engine.workspace.database import engine_runs
from engine.workspace.posts import PostStore
from tests.service.helpers import held, server
from tests.support import serving, wait_for, write_posts


def status(workspace):
    return read_status(workspace.folder) or Status()


def test_files_go_through_every_stage_and_a_deleted_snapshot_comes_back(workspace, drop, storm, encoded, small_lexicon):
    folder = SnapshotStore(workspace.snapshot)

    def complete(posts):
        try:
            snapshot = folder.load()
        except WatchfloorError:
            return False
        corpus = snapshot.corpus
        return corpus.post_count == posts and snapshot.word_vectors and snapshot.encoded_count == corpus.text_count

    with serving(workspace, drop):
        write_posts(drop / "a.jsonl", storm[:40])
        wait_for(lambda: complete(40) and status(workspace).doing == "idle")
        with pytest.raises(AlreadyServed, match="watch"):
            Engine(workspace, drop).run()
        shutil.rmtree(workspace.snapshot, ignore_errors=True)
        write_posts(drop / "b.jsonl", storm[40:50])
        wait_for(lambda: complete(50) and not status(workspace).problems)
    assert held(workspace) == storm[:50]
    assert not engine_runs(workspace.folder)


def test_a_failing_job_is_reported_once_without_flicker_or_post_text(workspace, drop, storm, monkeypatch, caplog):
    attempts, shown = [], []

    def fail(*_, **__):
        attempts.append(1)
        raise WatchfloorError("There is no network.")

    def crash(self, arrival):
        raise ValueError(arrival.batch.posts[0].text)

    def write(board, real=StatusBoard._write):
        shown.append(("encoder" in board._status.problems, "encoder" in board._status.tasks))
        real(board)

    monkeypatch.setattr(Encoder, "load", fail)
    monkeypatch.setattr(PostStore, "store", crash)
    monkeypatch.setattr(StatusBoard, "_write", write)
    monkeypatch.setitem(engine_module._LONGEST_RETRY_SECONDS, "encoder", 0.01)
    write_posts(drop / "a.jsonl", storm[:1])
    with serving(workspace, drop):
        wait_for(lambda: len(attempts) > 5 and "intake" in status(workspace).problems)
    assert set(shown[shown.index((True, False)) :]) == {(True, False)}
    assert caplog.text.count("no network") == caplog.text.count("ValueError at") == 1
    assert storm[0].text not in caplog.text + str(status(workspace))


def test_with_a_damaged_model_and_no_network_the_first_two_stages_run(workspace, drop, storm, tmp_path):
    (tmp_path / "models").mkdir()
    for file in RELEASES[ENCODER].files:
        with (tmp_path / "models" / file.name).open("wb") as blank:
            blank.truncate(file.size if file.size < 1000 else 5)
    write_posts(drop / "a.jsonl", storm[:100])
    (workspace.scratch / "left-by-a-killed-engine").mkdir(parents=True)
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        nowhere = dict.fromkeys(("WATCHFLOOR_MODELS", "XDG_CACHE_HOME", "HF_HUB_CACHE", "HOME"), f"{tmp_path}/models")
        with server(workspace, drop, HF_ENDPOINT=f"http://127.0.0.1:{refusing.getsockname()[1]}", **nowhere) as serve:
            problem = wait_for(lambda: status(workspace).problems.get("encoder"))
            wait_for(lambda: SnapshotStore(workspace.snapshot).load().word_vectors)
            serve.terminate()
            assert serve.wait() == 0
    assert "missing or damaged" in problem and "watchfloor fetch" in problem
    assert not (workspace.scratch / "left-by-a-killed-engine").exists()


WATCHING_SOCKETS = """
import os, sys, tui.cli
reaching = ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto")
sys.addaudithook(lambda event, _: event in reaching and os._exit(99))
tui.cli.main()
"""


def test_serve_takes_over_from_a_consoles_engine_and_needs_no_network(workspace, drop, storm, encoded, small_lexicon):
    keeper, folder = EngineKeeper(workspace, drop), SnapshotStore(workspace.snapshot)
    try:
        wait_for(lambda: keeper.keep_running() and status(workspace).for_console)
        with server(workspace, drop, [sys.executable, "-c", WATCHING_SOCKETS]) as serve:
            assert serve.stderr.readline().startswith("Serving")
            write_posts(drop / "a.jsonl", storm[:30])
            wait_for(lambda: serve.poll() or (folder.load().encodings and folder.load().word_vectors))
            assert serve.poll() is None and not psutil.Process(serve.pid).net_connections("all")
            assert keeper.keep_running() and not status(workspace).for_console
        wait_for(lambda: keeper.keep_running() and status(workspace).for_console)
    finally:
        keeper.close()
    assert not engine_runs(workspace.folder)


CONSOLE = """
import sys
from pathlib import Path
from engine.service.launch import EngineKeeper, Workspace
keeper = EngineKeeper(Workspace(Path(sys.argv[1])), Path(sys.argv[2]))
keeper.keep_running()
input()
"""


def test_an_engine_ends_with_the_console_that_was_killed(workspace, drop):
    with subprocess.Popen([sys.executable, "-c", CONSOLE, workspace.folder, drop], stdin=subprocess.PIPE) as console:
        wait_for(lambda: status(workspace).for_console)
        (engine,) = psutil.Process(console.pid).children()
        console.kill()
    assert wait_for(lambda: not engine_runs(workspace.folder))
    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: engine.status() == psutil.STATUS_ZOMBIE)
