"""Finding, making and opening a workspace."""

import hashlib
import os
import shutil
import stat
from pathlib import Path
from typing import Self

from platformdirs import user_data_path

from engine.errors import WatchfloorError
from engine.workspace.database import storage_errors
from engine.workspace.decisions import Decisions
from engine.workspace.floor import Floor
from engine.workspace.posts import PostStore

WORKSPACE_VARIABLE = "WATCHFLOOR_WORKSPACE"
_MARKER = "posts.db"
_SHIPPED_LEXICON = Path(__file__).parents[1] / "labels" / "lexicon.txt"


def workspace_for(drop: Path, named: Path | None = None) -> Path:
    """The workspace named by option or environment, or else the drop folder's own, in the user's data directory."""
    drop = drop.resolve()
    if chosen := named or os.environ.get(WORKSPACE_VARIABLE):
        folder = Path(chosen).expanduser().resolve()
    else:
        digest = hashlib.sha256(os.fsencode(drop)).hexdigest()[:8]
        folder = user_data_path("watchfloor").resolve() / "workspaces" / f"{drop.name}-{digest}"
    if folder.is_relative_to(drop):
        raise WatchfloorError(f"The workspace {folder} is inside the drop folder. Name one outside with --workspace.")
    return folder


class Workspace:
    """Opening one sets the process's umask, so that every file made in it is as private, or as shared, as it is."""

    def __init__(self, folder: Path, *, create: bool = False, group: str | None = None) -> None:
        self.folder = folder
        self.lexicon = folder / "lexicon.txt"
        self.snapshot = folder / "snapshot"
        self.reports = folder / "reports"
        self.log = folder / "engine.log"
        with storage_errors(folder):
            if not (folder / _MARKER).exists():
                if not create:
                    raise WatchfloorError(f"There is no workspace at {folder}. Start one with `watch` or `serve`.")
                _make_private(folder)
            if group:
                _share(folder, group)
            self.shared = bool(folder.stat().st_mode & stat.S_IWGRP)
            os.umask(0o007 if self.shared else 0o077)
            self.posts = PostStore(folder)
            self.decisions = Decisions(folder)
            self.floor = Floor(folder)
            if create and not self.lexicon.exists():
                draft = self.lexicon.with_suffix(f".{os.getpid()}")
                shutil.copyfile(_SHIPPED_LEXICON, draft)
                draft.replace(self.lexicon)

    @property
    def models(self) -> Path | None:
        """Where the encoder is kept: the folder that was named, one copy for a team, or else the user's cache."""
        named = self.decisions.setting("models")
        return Path(named) if named else self.folder / "models" if self.shared else None

    def lexicon_stamp(self) -> int:
        return self.lexicon.stat().st_mtime_ns if self.lexicon.exists() else 0

    def close(self) -> None:
        for store in (self.posts, self.decisions, self.floor):
            store.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def back_up(self, target: Path) -> None:
        """Copy all that cannot be rebuilt into a new folder, which is itself a workspace."""
        with storage_errors(target):
            if target.exists() and any(target.iterdir()):
                raise WatchfloorError(f"{target} is not empty. Name a new folder for the backup.")
            _make_private(target)
            if self.lexicon.exists():
                shutil.copyfile(self.lexicon, target / self.lexicon.name)
        # Posts go last, so that every verdict's post is in the copy.
        for store in (self.decisions, self.floor, self.posts):
            store.database.copy_to(target)


def _make_private(folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    others = [path for path in folder.iterdir() if path.name != "lost+found"]
    if others and not (folder / _MARKER).exists():
        raise WatchfloorError(f"{folder} holds other files. Name a new or empty folder with --workspace.")
    if not others and not folder.stat().st_mode & stat.S_ISGID:  # setgid means that it was made for a team
        folder.chmod(0o700)


def _share(folder: Path, group: str) -> None:
    try:
        for path in (folder, *folder.rglob("*")):
            if path == folder or (not path.is_symlink() and path.stat().st_uid == os.getuid()):
                mode = 0o2770 if path.is_dir() else 0o660
                if path.stat().st_uid == os.getuid() or path.group() != group:
                    shutil.chown(path, group=int(group) if group.isdigit() else group)
                    path.chmod(mode)
    except LookupError:
        raise WatchfloorError(f"There is no group named {group}. Create it, and add the operators to it.") from None
    except PermissionError:
        raise WatchfloorError(
            f"Cannot give {folder} to the group {group}. Own the folder and join the group."
        ) from None
