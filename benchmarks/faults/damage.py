"""A full disk, a read-only one, damaged files and a clock that jumps, under a running engine and console."""

import multiprocessing
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from benchmarks.faults.rig import Program, Rig, has_ended
from engine.encoder.models import ENCODER, find_model
from engine.errors import WatchfloorError
from engine.snapshot.snapshot import SnapshotStore
from engine.workspace.workspace import Workspace

_PATIENCE = 70


def _within(rig: Rig, condition: Callable[[], object], finding: str) -> None:
    began = time.monotonic()
    rig.check(rig.wait(condition, _PATIENCE, 0.2), f"{finding} ({time.monotonic() - began:.1f} s)")


def _caught_up(rig: Rig) -> bool:
    folder = SnapshotStore(rig.workspace / "snapshot")
    with suppress(WatchfloorError):
        folder.index.read(verify=True)
        return folder.load().corpus.post_count == len(rig.sent) and "intake" not in rig.status().problems
    return False


def _open(rig: Rig, operator: str, prepare: Callable[[], object] = int, fresh: bool = False) -> Program:
    engine = rig.start("serve", fresh=fresh, prepare=prepare)
    rig.wait(lambda: engine.shows("Serving") and _caught_up(rig), _PATIENCE, 0.2)
    console = rig.start("watch", "--operator", operator, prepare=prepare)
    rig.wait(lambda: console.shows("1 of "), _PATIENCE)
    return console


def _carries_on(rig: Rig, console: Program, after: str) -> None:
    rig.drop_file(50)
    _within(rig, lambda: _caught_up(rig) and console.shows(f"{len(rig.sent):,} posts"), f"{after}: new posts on screen")


def _scribble(offset: int, size: int, *paths: Path) -> None:
    for path in paths:
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(b"\xa5" * size)


def _fill(disk: Path) -> Path:
    with suppress(OSError), (filler := disk / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(1 << 16))
    return filler


def _bad_disks(rig: Rig, disk: Path) -> None:
    console = _open(rig, "ana")
    filler = _fill(disk)
    rig.drop_file(2000)
    _within(rig, lambda: "disk is full" in rig.status().problems.get("intake", ""), "full disk: the engine says so")
    _within(rig, lambda: console.shows("disk is full"), "full disk: the console says so")
    console.press("e")
    rig.pause(2)
    with Workspace(rig.workspace, only_reading=True) as workspace:
        saved, shown = bool(workspace.decisions.after(0)), console.shows("escalated ana")
    rig.check(saved == shown, f"full disk: a verdict is shown ({shown}) only if it was saved ({saved})")
    filler.unlink()
    _within(rig, lambda: _caught_up(rig), "space freed: the engine catches up")
    console.press("m")
    _within(rig, lambda: console.shows("kept ana"), "space freed: verdicts are saved")
    rig.kill_all()

    def readable(fault: str) -> None:
        codes = [rig.run(command)[0] for command in ("status", "export", "report")]
        codes.append(rig.run("backup", str(rig.folder / fault))[0])
        rig.check(not any(codes), f"{fault}, no engine: status, export, report and backup exit with {codes}")

    Workspace(rig.workspace).close()
    _fill(disk)
    readable("full disk")
    filler.unlink()
    Workspace(rig.workspace).close()
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    readable("read-only disk")
    for command in ("serve", "watch"):
        code, said = rig.run(command)
        rig.check(code == 1 and "read-only" in said and "\n" not in said, f"read-only disk: {command} says {said!r}")
    subprocess.run(["mount", "-o", "remount,rw", disk], check=True)


def _damaged_files(rig: Rig) -> None:
    snapshot = rig.workspace / "snapshot"
    _open(rig, "ben")
    rig.kill_all()
    _scribble(0, 4000, next(snapshot.glob("index-*/tokens")))
    console = _open(rig, "ben")
    _carries_on(rig, console, "index damaged while stopped")
    harms: dict[str, Callable[[], object]] = {
        "index damaged in use": lambda: _scribble(0, 400, next(snapshot.glob("index-*/post_text"))),
        "manifest damaged": lambda: _scribble(30, 10, snapshot / "index.json"),
        "snapshot deleted": lambda: shutil.rmtree(snapshot, ignore_errors=True),
        "floor.db damaged": lambda: _scribble(0, 99_000, rig.workspace / "floor.db", rig.workspace / "floor.db-wal"),
    }
    for name, harm in harms.items():
        harm()
        _carries_on(rig, console, name)
    away = rig.drop.rename(rig.folder / "away")
    _within(rig, lambda: console.shows("Cannot read the drop folder"), "drop folder gone: the console says so")
    away.rename(rig.drop)
    _carries_on(rig, console, "drop folder back")
    rig.check(not any(has_ended(program.process) for program in rig.running), "engine and console outlived all that")
    rig.kill_all()


def _jumping_clock(rig: Rig) -> None:
    """Only the clock that these two processes read is moved."""
    offset, real = multiprocessing.RawValue("d", 0), time.time
    console = _open(rig, "cy", lambda: setattr(time, "time", lambda: real() + offset.value))
    for days, key, tag in ((30, "e", "escalated cy"), (-30, "m", "kept cy")):
        offset.value = days * 86_400
        console.press(key)
        _carries_on(rig, console, f"clock moved {days:+} days")
        alarms = [alarm for alarm in ("gone quiet", "not responding", "engine stopped") if console.shows(alarm)]
        rig.check(console.shows(tag) and not alarms, f"clock moved {days:+} days: verdict shown, false alarms {alarms}")
    rig.kill_all()


def _damaged_model(rig: Rig) -> None:
    source, copy = find_model(ENCODER), rig.folder / "model"
    assert source, "Run `watchfloor fetch` first."
    shutil.copytree(source, copy)
    _scribble(300_000_000, 100, copy / "model.safetensors")
    only_copy = dict.fromkeys(("WATCHFLOOR_MODELS", "HF_HUB_CACHE", "XDG_CACHE_HOME"), str(copy))
    console = _open(rig, "dee", lambda: os.environ.update(only_copy), fresh=True)
    _within(rig, lambda: console.shows("missing or damaged"), "model damaged, no network: the console says so")
    _carries_on(rig, console, "model damaged")
    shutil.copyfile(source / "model.safetensors", copy / "model.safetensors")
    _within(rig, lambda: "encoder" not in rig.status().problems, "model restored: the engine picks it up")


def damage(rig: Rig) -> None:
    (disk := rig.folder / "disk").mkdir()
    rig.workspace = disk / "workspace"
    rig.drop_file(500)
    mounted = not subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk]).returncode
    try:
        if mounted:
            _bad_disks(rig, disk)
        else:
            print("NOT RUN: the full and read-only disks, which need the right to mount a tmpfs")
        for case in (_damaged_files, _jumping_clock, _damaged_model):
            case(rig)
        rig.check_posts()
    finally:
        rig.kill_all()
        if mounted:
            subprocess.run(["umount", "--lazy", disk], check=True)
