"""The engine's main loop: take the workspace's lock, run three jobs on threads, and retry any that fails."""

import logging
import shutil
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import Timeout

from engine.errors import WatchfloorError
from engine.pipeline.indexing import Indexing
from engine.progress import Progress
from engine.service.folder_events import watch
from engine.service.intake import Intake
from engine.service.launch import lower_priority
from engine.service.model_work import ModelWork
from engine.service.retraining import Retraining
from engine.service.status import Status, StatusBoard, crash_report, read_status
from engine.snapshot.tables import DamagedSnapshot
from engine.workspace.database import engine_lock, storage_error, storage_errors
from engine.workspace.workspace import Workspace

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.4
_LONGEST_RETRY_SECONDS = {"intake": 3, "encoder": 60}
_TAKE_OVER_SECONDS = 20


class AlreadyServed(WatchfloorError):
    pass


class _Stopped(BaseException):
    """Raised from a progress report, to end long work early."""


class Engine:
    def __init__(
        self, workspace: Workspace, drop: Path, *, for_console: bool = False, own_process: bool = False
    ) -> None:
        """With `own_process` it also sets what belongs to the whole process: priorities and the temporary folder."""
        self._own_process = own_process
        if own_process:
            tempfile.tempdir = str(workspace.scratch)
        self._workspace, self._drop, self._for_console = workspace, drop, for_console
        self._board = StatusBoard(workspace.folder, Status(str(drop), for_console))
        self._indexing = Indexing.of(workspace)
        self._intake = Intake(workspace, drop, self._indexing)
        self._stop = threading.Event()
        self._checked = threading.Event()
        self._lock = engine_lock(workspace.folder)
        self._jobs: list[threading.Thread] = []

    def stop(self) -> None:
        self._stop.set()
        self._intake.hinted.set()

    def run(self, patience: float | None = None, on_start: Callable[[], None] = lambda: None) -> None:
        """Serve until `stop`, then wait `patience` seconds for the jobs. Each is safe to kill at any moment."""
        with storage_errors(self._workspace.folder):
            self._acquire()
        try:
            self._board.beat()
            shutil.rmtree(self._workspace.scratch, ignore_errors=True)  # what a killed engine left
            self._housekeeping()
            with watch(self._drop, self._intake.hinted.set):
                retraining = Retraining(self._workspace, self._indexing.snapshots, lambda: self._intake.reading)
                self._start("intake", self._take_in)
                self._start("word2vec", retraining.step)
                self._start("encoder", ModelWork(self._workspace, self._indexing.snapshots).step)
                on_start()
                while not self._stop.wait(1):
                    self._housekeeping()
        finally:
            self.stop()
            for job in self._jobs:
                job.join(patience)
            if not any(job.is_alive() for job in self._jobs):  # otherwise the lock goes with the process
                self._lock.release()

    def _acquire(self) -> None:
        """Take the lock. A server takes it from an engine that a console started, by asking that one to stop."""
        coordination, asked = self._workspace.coordination, False
        for _ in range(_TAKE_OVER_SECONDS):
            try:
                self._lock.acquire(timeout=1, poll_interval=0.02)  # looking for an engine holds it for an instant
            except Timeout:
                holder = read_status(self._workspace.folder)
                if self._for_console or self._stop.is_set() or (holder and not holder.for_console):
                    break
                coordination.ask("yield")
                asked = True
            else:
                break
        if asked:
            coordination.finish("yield", "")
        if not self._lock.is_locked:
            raise AlreadyServed(f"An engine already serves {self._workspace.folder}. Use `watch` to join it.")

    def _housekeeping(self) -> None:
        """Update the heartbeat, restore the scratch folder, and stop if a server asks.

        This runs on the main thread because a job's step can be long. Disk errors are left for the jobs to report.
        """
        self._board.beat()
        with suppress(WatchfloorError, OSError):
            self._workspace.scratch.mkdir(exist_ok=True)
        with suppress(WatchfloorError):
            if ("yield", "") in self._workspace.coordination.requests():
                if self._for_console:
                    self.stop()
                self._workspace.coordination.finish("yield", "")

    def _take_in(self, progress: Progress) -> bool:
        for kind, subject in self._workspace.coordination.requests():
            if kind == "reread":
                self._intake.reread(subject)
            elif kind == "repair":
                self._checked.clear()
            else:
                continue
            self._workspace.coordination.finish(kind, subject)
        if not self._checked.is_set():
            progress("checking the snapshot", 0, 0)
            self._indexing.repair()
            self._indexing.warm_up()
            self._checked.set()
        self._intake.step(progress, self._stop)
        return False

    def _start(self, job: str, step: Callable[[Progress], bool]) -> None:
        self._jobs.append(threading.Thread(target=self._work, args=(job, step), name=job, daemon=True))
        self._jobs[-1].start()

    def _work(self, job: str, step: Callable[[Progress], bool]) -> None:
        report, retrying = self._board.progress(job), False

        def progress(doing: str, done: int, total: int) -> None:
            nonlocal retrying
            if self._stop.is_set():
                raise _Stopped
            if not retrying:  # a retry that fails at once should not flicker on the screen
                report(doing, done, total)
            retrying = False

        if self._own_process and job != "intake":
            lower_priority()
        failures = 0
        while not self._stop.is_set():
            if job != "intake" and not self._checked.wait(_POLL_SECONDS):
                continue
            retrying = failures > 0
            try:
                busy, failures = step(progress), 0
                self._board.problem(job, None)
            except _Stopped:
                return
            except Exception as error:
                busy, failures = False, failures + 1
                self._report(job, error)
            if not busy:
                self._board.finish(job)
                self._rest(job, failures)

    def _rest(self, job: str, failures: int) -> None:
        if failures:
            self._stop.wait(min(2 ** min(failures - 1, 10), _LONGEST_RETRY_SECONDS.get(job, 30)))
        elif job != "intake":
            self._stop.wait(_POLL_SECONDS)
        elif self._intake.hinted.wait(_POLL_SECONDS):
            time.sleep(0.02)  # a copy in progress sends hints without pause

    def _report(self, job: str, error: Exception) -> None:
        if isinstance(error, sqlite3.Error | OSError):
            error = storage_error(error, self._workspace.folder)
        known = isinstance(error, WatchfloorError)
        message = str(error) if known else f"The {job} job failed ({type(error).__name__}) and will try again."
        is_news = self._board.problem(job, message)
        # An unknown error may mean a damaged snapshot. Check only the first time, because the check pauses the other
        # jobs.
        if isinstance(error, DamagedSnapshot) or (is_news and not known):
            self._checked.clear()
        if is_news:
            log.warning("%s", message if known else f"{message} {crash_report(error)}")
