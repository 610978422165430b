"""What the engine is doing, and whether there is one."""

import json
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from engine.progress import Progress
from engine.text.safety import one_line

BEAT_SECONDS = 5
# The file keeps one size and is overwritten in place, so that it can still say that the disk is full.
_FILE_BYTES = 4096
_LONGEST_PROBLEM = 300


@dataclass
class Status:
    drop: str = ""
    for_console: bool = False
    """Whether a console started it, and so whether `serve` may take over."""
    beat: int = 0
    tasks: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)

    @property
    def doing(self) -> str:
        return ", ".join(self.tasks.values()) or "idle"


def read_status(workspace: Path) -> Status | None:
    for _ in range(3):  # a read may meet a write
        with suppress(OSError, ValueError, TypeError):
            return Status(**json.loads((workspace / "engine.status").read_bytes()))
    return None


def crash_report(error: BaseException) -> str:
    """Where an error arose, without its message or any variable, either of which may hold a post."""
    return f"{type(error).__name__} at:\n{''.join(traceback.format_tb(error.__traceback__))}"


class StatusBoard:
    """The engine's side. Any of its threads may write."""

    def __init__(self, workspace: Path, status: Status) -> None:
        self._path, self._status = workspace / "engine.status", status
        self._writing = threading.Lock()
        self._written = self._beaten = -float("inf")

    def progress(self, job: str) -> Progress:
        def report(doing: str, done: int, total: int) -> None:
            with self._writing:
                is_new = job not in self._status.tasks
                share = f" {100 * done // total}%" if total else ""
                self._status.tasks[job] = one_line(doing[:1].lower() + doing[1:60]) + share
                if is_new or time.monotonic() - self._written > 0.3:
                    self._write()

        return report

    def finish(self, job: str) -> None:
        with self._writing:
            if self._status.tasks.pop(job, None):
                self._write()

    def problem(self, job: str, message: str | None) -> bool:
        """Set or clear a job's problem, and say whether it changed."""
        message = message and one_line(message)[:_LONGEST_PROBLEM]
        with self._writing:
            if self._status.problems.get(job) == message:
                return False
            self._status.problems.pop(job, None)
            self._status.problems.update({job: message} if message else {})
            self._write()
            return True

    def beat(self) -> None:
        with self._writing:
            if time.monotonic() - self._beaten > BEAT_SECONDS:
                self._beaten = time.monotonic()
                self._status.beat += 1
                self._write()

    def _write(self) -> None:
        self._written = time.monotonic()
        with suppress(OSError), self._path.open("r+b" if self._path.exists() else "wb") as file:
            file.write(json.dumps(asdict(self._status)).encode().ljust(_FILE_BYTES))
            file.truncate()
