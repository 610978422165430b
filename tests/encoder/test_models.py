import hashlib
import os
import random
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from engine.encoder import models
from engine.encoder.encoder import Encoder
from engine.encoder.models import ENCODER, FOLDER_VARIABLE, fetch_model, find_intact_model, find_model
from engine.encoder.releases import RELEASES, ModelFile, Release
from engine.errors import WatchfloorError

FILES = {"config.json": b"{}", "model.safetensors": random.Random(1).randbytes(3_000_000)}
SIZE = sum(map(len, FILES.values()))


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if self.server.resumes else 0
        self.server.requests.append((name, start))
        body = self.server.files[name][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """A machine with no model, and a local server that holds a small one."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.files, server.cut, server.resumes = [], dict(FILES), None, True
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    files = tuple(ModelFile(name, len(body), hashlib.sha256(body).hexdigest()) for name, body in FILES.items())
    monkeypatch.setitem(RELEASES, ENCODER, Release(ENCODER, "abc", files))
    template = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(models, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    yield server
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
def test_a_broken_download_goes_on_from_where_the_server_allows(hub, resumes):
    hub.cut, hub.resumes = 1_500_000, resumes
    with pytest.raises(WatchfloorError, match="Check the network"):
        fetch_model(ENCODER)
    assert find_model(ENCODER) is None
    hub.cut = None
    assert fetch_model(ENCODER) == find_intact_model(ENCODER)
    assert (hub.requests[-1][1] > 0) == resumes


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
