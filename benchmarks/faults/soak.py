"""A 72-hour event replayed fast to five busy consoles: memory, disk and open files may grow only with the posts."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from benchmarks.faults.rig import Program, Rig, as_lines, has_ended, storms
from engine.clock import DAY

_CONSOLES, _STORMS_PER_DAY, _MB = 5, 3, 1 << 20
_KEYS = "jjjkmxerrgo[]"
_QUIET_SECONDS = 40
# A distinct text's encoding takes 1.6 kB. The slack is for allocators' pools and SQLite's logs, which are bounded.
_BYTES_PER_POST, _SLACK = 3000, 30 * _MB
# Each generation of the snapshot that is still in use holds about 25 files open.
_SPARE_FILES = 50


class _Sample(NamedTuple):
    posts: int
    engine: int
    console: int
    disk: int
    engine_files: int
    console_files: int


def _own_memory(program: Program) -> int:
    """Without mapped files, which all share."""
    return (memory := program.process.memory_info()).rss - memory.shared


def _disk(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).stat().st_size
    return total


def _work(rig: Rig, engine: Program, consoles: list[Program], seconds: float, title: str) -> _Sample:
    """Press keys for a while. Sizes are medians of the last few seconds, as retrains come and go; files are peaks."""
    deadline, samples = time.monotonic() + seconds, []
    while time.monotonic() < deadline:
        for console in consoles:
            console.press(rig.chance.choice(_KEYS))
        rig.pause(1)
        memory = _own_memory(engine), max(map(_own_memory, consoles))
        files = engine.process.num_fds(), max(console.process.num_fds() for console in consoles)
        samples.append((rig.stored(), *memory, _disk(rig.workspace), *files))
    sample = _Sample(*(sorted(values)[len(values) // 2] for values in zip(*samples[-5:], strict=True)))
    peaks = [max(each[at] for each in samples) for at in (-2, -1)]
    sample = sample._replace(engine_files=peaks[0], console_files=peaks[1])
    megabytes = "".join(f"{size / _MB:12.0f}" for size in sample[1:4])
    print(f"{title:10}{sample.posts:8,}{megabytes}{sample.engine_files:14}{sample.console_files:15}", flush=True)
    return sample


def soak(rig: Rig, seconds: float) -> None:
    first = next(storms()).created_at or 0
    rig.sent = list(takewhile(lambda post: (post.created_at or 0) < first + 3 * DAY, storms(_STORMS_PER_DAY)))
    (event := rig.folder / "event.jsonl").write_bytes(as_lines(rig.sent))
    (rig.drop / "first.jsonl").write_bytes(as_lines(rig.sent[:200]))
    engine = rig.start("serve", fresh=True)
    rig.wait(lambda: engine.shows("Serving"), 60)
    consoles = [rig.start("watch", "--operator", f"op{n}", fresh=True) for n in range(_CONSOLES)]
    rig.wait(lambda: all(c.shows("1 of ") for c in consoles) and any(rig.workspace.glob("snapshot/enc*.json")), 120)
    command: list[str | Path] = [Path(sys.executable).with_name("watchfloor"), "replay", event, rig.drop, "--speed"]
    print(f"{'':10}{'posts':>8}   engine MB  console MB     disk MB  engine files  console files")
    with subprocess.Popen([*command, str(3 * DAY / seconds)], stderr=subprocess.DEVNULL):
        samples = [_work(rig, engine, consoles, seconds / 6, f"hour {hour}") for hour in range(12, 73, 12)]
    rig.check_posts()
    loaded, quiet = (_work(rig, engine, consoles, _QUIET_SECONDS * share, "no posts") for share in (0.25, 0.75))

    warm = samples[1]
    new_posts = quiet.posts - warm.posts
    for name in ("engine", "console", "disk"):
        grown, idle = (getattr(quiet, name) - getattr(since, name) for since in (warm, loaded))
        rig.check(
            grown < _SLACK + _BYTES_PER_POST * new_posts and idle < _SLACK,
            f"{name}: {grown / max(1, new_posts):+,.0f} bytes a post after hour 24, {idle / _MB:+.1f} MB with no posts",
        )
    for name in ("engine_files", "console_files"):
        before, after = getattr(warm, name), getattr(quiet, name)
        rig.check(
            after <= before + _SPARE_FILES, f"{name.replace('_', ' open ')}: {before} at hour 24, {after} at the end"
        )
    rig.check(not any(has_ended(program.process) for program in rig.running), "every process is still running")
    log = rig.workspace / "engine.log"
    faults = engine.screen.decode(errors="replace").count(" at:") + (
        log.read_text().count(" at:") if log.exists() else 0
    )
    rig.check(not faults, f"{faults} crash reports")
