"""Filling a folder with a model's files, from other folders on this machine or from the Hugging Face Hub."""

import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from huggingface_hub import constants, get_session, hf_hub_url

from engine.encoder.releases import ModelFile, Release
from engine.errors import WatchfloorError
from engine.progress import Progress

CHUNK_BYTES = 1 << 20
TIMEOUT_SECONDS = 10
PARTIAL_CONTENT = 206
OFFLINE_REMEDY = (
    "run `watchfloor fetch` where there is a network, copy the folder here and name it in WATCHFLOOR_MODELS"
)


def fill_folder(target: Path, release: Release, copies: Sequence[Path], progress: Progress) -> None:
    """Give `target` an intact copy of each file. A file has its name only once it is whole, and a broken download
    goes on from where it stopped. If another process is filling the same folder, this one waits for it."""
    try:
        _make_folder(target)
        mode = target.stat().st_mode & 0o666
        lock = FileLock(target / ".lock", mode=mode)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=1)
            except Timeout:
                progress(f"Waiting for another process to fetch {release.short_name}", 0, 0)
        try:
            _fill(target, release, copies, mode, progress)
        finally:
            lock.release()
    except OSError as error:
        raise WatchfloorError(
            f"Cannot put the model in {target}: {error.strerror or error}. Name a writable folder with 1 GB free."
        ) from error


def _make_folder(folder: Path) -> None:
    """In a team's setgid folder, what is made is as open as its parent, whatever this user's umask."""
    if folder.is_dir():
        return
    _make_folder(folder.parent)
    folder.mkdir(exist_ok=True)
    if (mode := folder.parent.stat().st_mode) & stat.S_ISGID:
        with suppress(PermissionError):  # A teammate made it first.
            folder.chmod(stat.S_IMODE(mode))


def _fill(target: Path, release: Release, copies: Sequence[Path], mode: int, progress: Progress) -> None:
    wanted = [file for file in release.files if not file.is_intact(target / file.name)]
    done, total = 0, sum(file.size for file in wanted)
    for file in wanted:
        part = target / f"{file.name}.part"
        copy = next((folder / file.name for folder in copies if file.is_intact(folder / file.name)), None)
        with part.open("ab") as stream:
            with suppress(PermissionError):  # A teammate began it.
                part.chmod(mode)
            start = stream.tell() if stream.tell() < file.size else 0
            for offset, chunk in _read(copy, start) if copy else _download(release, file, start):
                if offset < stream.tell():
                    stream.truncate(offset)
                stream.write(chunk)
                progress(f"Fetching {release.short_name}", done + offset + len(chunk), total)
        if not file.is_intact(part):
            part.unlink()
            raise WatchfloorError(f"{file.name} of {release.short_name} arrived damaged. Run `watchfloor fetch` again.")
        part.replace(target / file.name)
        done += file.size


def _read(path: Path, offset: int) -> Iterator[tuple[int, bytes]]:
    with path.open("rb") as stream:
        stream.seek(offset)
        while chunk := stream.read(CHUNK_BYTES):
            yield offset, chunk
            offset += len(chunk)


def _download(release: Release, file: ModelFile, offset: int) -> Iterator[tuple[int, bytes]]:
    """Chunks and their offsets. `hf_hub_download` would print, report on this machine, and retry with no network."""
    lacking = f"The model {release.short_name} is missing or damaged"
    if constants.HF_HUB_OFFLINE:
        raise WatchfloorError(f"{lacking} and HF_HUB_OFFLINE is set. Unset it, or {OFFLINE_REMEDY}.")
    url = hf_hub_url(release.name, file.name, revision=release.revision)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    try:
        with get_session().stream("GET", url, headers=headers, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            offset = offset if response.status_code == PARTIAL_CONTENT else 0
            for chunk in response.iter_bytes(CHUNK_BYTES):
                yield offset, chunk
                offset += len(chunk)
    except Exception as error:  # The client's error classes differ between versions of huggingface_hub.
        raise WatchfloorError(
            f"{lacking} and could not be downloaded ({type(error).__name__}). Check the network, or {OFFLINE_REMEDY}."
        ) from error
