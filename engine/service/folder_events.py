"""Hints from the operating system that the drop folder changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def watch(folder: Path, on_change: Callable[[], None]) -> Iterator[None]:
    """Call `on_change`, from another thread, when something under `folder` is written, moved or deleted.

    These are hints only. None come from a network share, from a folder that was missing, or when the system has run
    out of watches, so the caller also scans on a timer.
    """
    from watchdog import events
    from watchdog.observers import Observer

    class Hint(events.FileSystemEventHandler):
        def on_any_event(self, event: events.FileSystemEvent) -> None:
            on_change()

    # Opening and closing are left out, or each of our own reads would ask for another scan.
    changes: list[type[events.FileSystemEvent]] = [
        events.FileCreatedEvent,
        events.FileModifiedEvent,
        events.FileMovedEvent,
        events.FileDeletedEvent,
        events.DirCreatedEvent,
        events.DirMovedEvent,
        events.DirDeletedEvent,
    ]
    observer = Observer()
    with suppress(OSError):  # the timed scan still finds everything
        observer.schedule(Hint(), str(folder), recursive=True, event_filter=changes)
        observer.start()
    try:
        yield
    finally:
        if observer.is_alive():
            observer.stop()
            observer.join()
