import hashlib
import os
import random
import socket
import stat
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import close_session, constants

from engine.encoder import models
from engine.encoder.encoder import Encoder
from engine.encoder.models import ENCODER, FOLDER_VARIABLE, fetch_model, find_intact_model, find_model
from engine.encoder.releases import RELEASES, ModelFile, Release
from engine.errors import WatchfloorError

FILES = {"config.json": b"{}", "model.safetensors": random.Random(1).randbytes(3_000_000)}
SIZE = sum(map(len, FILES.values()))
REVISION = "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer(0)

    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if self.server.resumes else 0
        self.server.requests.append((self.path.rpartition("/")[2], start))
        body = self.answer(start)
        self.wfile.write(body[: self.server.cuts.pop() if self.server.cuts and len(body) > 2 else None])

    def answer(self, start):
        self.server.seen.append((self.path, self.headers))
        body = self.server.files[self.path.rpartition("/")[2]][start:]
        allowed = self.server.token is None or self.headers["Authorization"] == f"Bearer {self.server.token}"
        self.send_response((206 if start else 200) if allowed else 401)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", '"etag"')
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """A machine with no model, and a local server that holds a small one."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.seen, server.files = [], [], dict(FILES)
    server.cuts, server.resumes, server.token = [], True, None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    files = tuple(ModelFile(name, len(body), hashlib.sha256(body).hexdigest()) for name, body in FILES.items())
    monkeypatch.setitem(RELEASES, ENCODER, Release(ENCODER, REVISION, files))
    template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(models, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name == "HF_TOKEN"]:
        monkeypatch.delenv(name)
    close_session()
    yield server
    close_session()
    server.shutdown()
    server.server_close()


def test_a_model_is_downloaded_once_in_silence_with_progress_in_bytes(hub, capfd):
    reports = []
    assert find_model(ENCODER) is None
    path = fetch_model(ENCODER, progress=lambda _, done, total: reports.append((done, total)))
    assert fetch_model(ENCODER) == find_model(ENCODER) == path
    assert len(hub.requests) == len(FILES) < len(reports)
    assert reports == sorted(reports) and reports[-1] == (SIZE, SIZE)
    assert capfd.readouterr() == ("", "")
    assert {file.name for file in path.iterdir()} - {".lock"} == set(FILES)
    assert not any("torch" in headers["User-Agent"] or "agent/" in headers["User-Agent"] for _, headers in hub.seen)


def test_a_named_folder_is_filled_from_this_machine(hub, tmp_path, monkeypatch):
    fetch_model(ENCODER)
    hub.requests.clear()
    path = fetch_model(ENCODER, tmp_path / "stick")
    assert path.parent == tmp_path / "stick" and not hub.requests
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "stick"))
    assert find_model(ENCODER) == path


def test_a_plain_copy_of_the_files_serves(hub, tmp_path):
    for name, body in FILES.items():
        (tmp_path / name).write_bytes(body)
    assert find_model(ENCODER, tmp_path) == fetch_model(ENCODER, tmp_path) == tmp_path
    assert not hub.requests


@pytest.mark.parametrize("length", [10, 3_000_000])
def test_a_damaged_file_is_refused_and_then_replaced(hub, length):
    path = fetch_model(ENCODER)
    (path / "model.safetensors").write_bytes(bytes(length))
    with pytest.raises(WatchfloorError, match="damaged"):
        Encoder.load(fetch=False)
    assert fetch_model(ENCODER) == find_intact_model(ENCODER)
    assert hub.requests[len(FILES) :] == [("model.safetensors", 0)]


@pytest.mark.parametrize("resumes", [True, False])
def test_a_dropped_connection_is_resumed_from_where_the_server_allows(hub, resumes, caplog):
    hub.cuts, hub.resumes, reports = [1_500_000], resumes, []
    assert fetch_model(ENCODER, progress=lambda _, done, total: reports.append(done)) == find_intact_model(ENCODER)
    assert (hub.requests[-1][1] > 0) == resumes
    assert max(reports) == reports[-1] == SIZE and not caplog.records


def test_a_download_that_keeps_failing_is_given_up(hub, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    hub.cuts = [10] * 20
    with pytest.raises(WatchfloorError, match="Check the network"):
        fetch_model(ENCODER)
    assert find_model(ENCODER) is None


def test_the_progress_callback_can_stop_a_download(tmp_path):
    class Stop(Exception):
        pass

    def stop(_, done, total):
        if done > 1000:
            raise Stop

    with pytest.raises(Stop):
        fetch_model(ENCODER, tmp_path, stop)
    assert not list(tmp_path.rglob(".fetching-*"))
    assert fetch_model(ENCODER, tmp_path) == find_intact_model(ENCODER, tmp_path)


def test_what_a_killed_download_left_is_removed(tmp_path):
    abandoned = tmp_path / RELEASES[ENCODER].short_name / ".fetching-killed"
    (abandoned / "half").mkdir(parents=True)
    fetch_model(ENCODER, tmp_path)
    assert not abandoned.exists()


def test_only_intact_files_are_taken_from_the_hugging_face_cache(hub, tmp_path):
    snapshot = tmp_path / "hub" / f"models--{ENCODER.replace('/', '--')}" / "snapshots" / REVISION
    snapshot.mkdir(parents=True)
    (snapshot / "config.json").write_bytes(b"[]")
    (snapshot / "model.safetensors").write_bytes(FILES["model.safetensors"])
    assert fetch_model(ENCODER) == find_intact_model(ENCODER)
    assert hub.requests == [("config.json", 0)]


def test_a_mirror_is_sent_the_token_and_its_refusal_is_explained(hub, monkeypatch):
    hub.token = "made-up"
    with pytest.raises(WatchfloorError, match="401. Check HF_ENDPOINT and HF_TOKEN"):
        fetch_model(ENCODER)
    monkeypatch.setenv("HF_TOKEN", "made-up")
    assert fetch_model(ENCODER) == find_intact_model(ENCODER)


def test_with_no_network_the_error_is_quick_and_one_line(monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", f"http://127.0.0.1:{refusing.getsockname()[1]}")
        monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("It waited to retry."))
        with pytest.raises(WatchfloorError, match=r"\A.*ConnectError.*Check the network.*WATCHFLOOR_MODELS.\Z"):
            fetch_model(ENCODER)


@pytest.mark.parametrize("scheme", ["socks4", "socks"])
def test_a_socks_proxy_that_cannot_be_used_is_named_as_the_cause(hub, monkeypatch, scheme):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{hub.server_port}")
    with pytest.raises(WatchfloorError, match="the proxy cannot be used.*socks5://"):
        fetch_model(ENCODER)


def test_wrong_bytes_from_the_server_are_not_kept(hub):
    hub.files["config.json"] = b"[]"
    with pytest.raises(WatchfloorError, match="arrived damaged"):
        fetch_model(ENCODER)
    assert find_model(ENCODER) is None


def test_offline_mode_asks_the_network_nothing(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(WatchfloorError, match="HF_HUB_OFFLINE"):
        Encoder.load()
    assert not hub.requests


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(WatchfloorError, match="Cannot put the model in .*file"):
        fetch_model(ENCODER, tmp_path / "file")


def test_fetches_at_once_share_one_download(hub):
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(fetch_model, [ENCODER] * 3)) == {find_intact_model(ENCODER)}
    assert len(hub.requests) == len(FILES)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no setgid folders")
def test_a_team_can_read_and_repair_what_one_member_fetched(tmp_path):
    team = tmp_path / "team"
    team.mkdir()
    team.chmod(0o2770)
    umask = os.umask(0o077)
    try:
        fetch_model(ENCODER, team / "models")
    finally:
        os.umask(umask)
    assert {stat.S_IMODE(path.stat().st_mode) for path in team.rglob("*")} == {0o2770, 0o660}
