"""What the fault cases share: a stream of invented posts, and Watchfloor's processes on pseudo-terminals."""

import os
import pty
import random
import re
import signal
import sys
import termios
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import count, islice
from pathlib import Path
from typing import Self

import orjson
import psutil

from engine.clock import DAY, iso
from engine.post import Post
from engine.reading.files import read_posts
from engine.service.status import Status, read_status
from engine.workspace.workspace import Workspace
from sample_data import SEED, STORM
from tui.cli import main

_ESCAPE = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]")
_SCREEN_BYTES_KEPT = 1 << 19
_PRELOADED = "engine.api.service tui.console.app engine.api.triage nltk.stem.porter gensim.models"


def storms(per_day: int = 1) -> Iterator[Post]:
    """The bundled storm without end, `per_day` times over each day, with new ids and many new texts."""
    storm = list(read_posts([STORM]))
    for day in count():
        for number, post in enumerate(storm):
            for copy in range(per_day):
                text = f"{post.text} ward {day * per_day + copy}" if number % 3 == 0 else post.text
                when = (post.created_at or 0) + day * DAY
                yield Post(f"https://example.org/{day}/{copy}/{number}", text, when, post.author)


def as_lines(posts: list[Post]) -> bytes:
    rows = ({"id": p.id, "text": p.text, "created_at": iso(p.created_at), "author": p.author} for p in posts)
    return b"".join(orjson.dumps(row) + b"\n" for row in rows)


def has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Program:
    """A `watchfloor` command on a terminal of its own.

    Unless `fresh`, it is forked with the libraries already loaded, so that its life is spent on work.
    """

    def __init__(self, arguments: list[str], fresh: bool, prepare: Callable[[], object]) -> None:
        sys.stdout.flush()
        pid, self._terminal = pty.fork()
        if not pid:
            try:
                termios.tcsetwinsize(0, (40, 160))
                os.closerange(3, 1024)
                for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
                    stream = os.fdopen(descriptor, "w" if descriptor else "r", 1, "utf-8", closefd=False)
                    setattr(sys, name, stream)
                    setattr(sys, f"__{name}__", stream)
                prepare()
                if fresh:
                    os.execv(command := str(Path(sys.executable).with_name("watchfloor")), [command, *arguments])
                os._exit(main(arguments))
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(70)
        os.set_blocking(self._terminal, False)
        self.process = psutil.Process(pid)
        self.screen = b""
        """The latest that it wrote, without escape sequences."""

    def read(self) -> None:
        written = b""
        with suppress(OSError):
            while chunk := os.read(self._terminal, 1 << 16):
                written += chunk
        if written:
            self.screen = (self.screen + _ESCAPE.sub(b"", written))[-_SCREEN_BYTES_KEPT:]

    def shows(self, text: str) -> bool:
        return text.encode() in self.screen

    def press(self, keys: str) -> None:
        with suppress(OSError):
            os.write(self._terminal, keys.encode())

    def kill(self) -> int:
        """Its exit code, which is -9 unless it had ended by itself."""
        os.kill(self.process.pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(self.process.pid, 0)[1])
        self.read()
        os.close(self._terminal)
        return code


class Rig:
    """A drop folder and a workspace. It holds no database open between calls, since one must not cross a fork."""

    def __init__(self, folder: Path, seed: int) -> None:
        for module in _PRELOADED.split():
            import_module(module)
        self.folder, self.drop, self.workspace = folder, folder / "drop", folder / "workspace"
        self.drop.mkdir()
        self.chance = random.Random(seed)
        self.sent: list[Post] = []
        self.running: list[Program] = []
        self.failures = 0
        self._stream = storms()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill_all()

    def start(self, command: str, *options: str, fresh: bool = False, prepare: Callable[[], object] = int) -> Program:
        seed = ["--seed", SEED] if command in ("serve", "watch") else []
        arguments = [command, str(self.drop), "--workspace", str(self.workspace), *seed, *options]
        self.running.append(Program(arguments, fresh, prepare))
        return self.running[-1]

    def run(self, command: str, *options: str) -> tuple[int, str]:
        program = self.start(command, *options)
        self.wait(lambda: has_ended(program.process), 60)
        return self.kill(program), program.screen.decode(errors="replace").strip()

    def kill(self, program: Program) -> int:
        self.running.remove(program)
        return program.kill()

    def kill_all(self) -> None:
        engines = [child for program in self.running for child in program.process.children()]
        for program in self.running[::-1]:
            self.kill(program)
        self.wait(lambda: all(map(has_ended, engines)), 10)

    def wait(self, condition: Callable[[], object], seconds: float, every: float = 0.02) -> bool:
        deadline = time.monotonic() + seconds
        while True:
            for program in self.running:
                program.read()
            if (met := bool(condition())) or time.monotonic() >= deadline:
                return met
            time.sleep(max(0, min(every, deadline - time.monotonic())))

    def pause(self, seconds: float) -> None:
        self.wait(lambda: False, seconds)

    def take(self, posts: int) -> list[Post]:
        self.sent += (taken := list(islice(self._stream, posts)))
        return taken

    def drop_file(self, posts: int) -> None:
        """Each file repeats the end of the one before, as overlapping searches do."""
        repeated = self.sent[-20:]
        (self.drop / f"{len(self.sent):07}.jsonl").write_bytes(as_lines([*repeated, *self.take(posts)]))

    def status(self) -> Status:
        return read_status(self.workspace) or Status()

    def stored(self) -> int:
        with Workspace(self.workspace, only_reading=True) as workspace:
            return workspace.posts.totals().posts

    def check(self, passed: object, finding: str) -> None:
        self.failures += not passed
        print(f"{'ok  ' if passed else 'FAIL'} {finding}", flush=True)

    def check_posts(self) -> None:
        self.wait(lambda: self.stored() >= len(self.sent), 60, 0.3)
        with Workspace(self.workspace) as workspace:
            held = [post for _, post in workspace.posts.after(0, -1)]
            stores = (workspace.posts, workspace.decisions, workspace.coordination)
            intact = all(store.database.value("PRAGMA integrity_check") == "ok" for store in stores)
        sent, kept = ({post[:4] for post in posts} for posts in (self.sent, held))
        lost, extra = len(sent - kept), len(held) - len(sent & kept)
        self.check(
            intact and not lost and not extra and self.stored() == len(held),
            f"{len(sent):,} posts sent: {lost} lost, {extra} doubled or cut; databases intact: {intact}",
        )
