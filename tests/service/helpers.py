"""The engine's jobs run by hand, a step at a time, and the command run as a process."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache
from itertools import count

from engine.encoder.encoder import Encoder
from engine.pipeline.indexing import Indexing, complete_snapshot
from engine.progress import silent
from engine.reading.followed import Arrival
from engine.reading.job import Batch
from engine.service.intake import Intake
from engine.triage.ledger import Ledger
from tui.cli import main

COMMAND = [sys.executable, "-c", "import sys, tui.cli; sys.exit(tui.cli.main())"]
_SOURCES = count(1)
shared_encoder = cache(Encoder.load)


def with_lasting_ids(posts):
    """A workspace keeps a file's ids only where they plainly name one post."""
    return [post._replace(id=f"https://example.org/{post.id}") for post in posts]


def scan(intake):
    intake.hinted.set()
    intake.step(silent, threading.Event())


def take_in(workspace, drop):
    """What a newly started engine does with the drop folder."""
    indexing = Indexing.of(workspace)
    indexing.repair()
    intake = Intake(workspace, drop, indexing)
    for _ in range(2):
        for _, file in workspace.coordination.requests():
            intake.reread(file)
            workspace.coordination.finish("reread", file)
        scan(intake)
    return indexing


def store(workspace, posts=(), file="posts.jsonl"):
    """As from a new file, with ids that name one post everywhere."""
    source = next(_SOURCES)
    batch = Batch(list(posts), list(range(len(posts))), file=file, source=source, landed=source)
    workspace.posts.store(Arrival(file, "", batch))


def held(workspace):
    return [post for _, post in workspace.posts.after(0, -1)]


def ledger_of(workspace, operator):
    ledger = Ledger(workspace, operator)
    ledger.sync(complete_snapshot(workspace))
    return ledger


def files_holding(folder, text):
    """Searched by another process, since closing a database's file here would drop this one's locks on it."""
    found = subprocess.run(
        ["grep", "-rlaiF", text, str(folder)], capture_output=True, text=True, env=os.environ | {"LANGUAGE": "en"}
    )
    assert all("No such file" in line for line in found.stderr.splitlines())  # an engine replaces files as it works
    return [os.path.relpath(path, folder) for path in found.stdout.splitlines()]


def output(capsys, *arguments):
    assert main([str(argument) for argument in arguments]) == 0, capsys.readouterr().err
    return capsys.readouterr().out


def rows(capsys, *arguments):
    return [json.loads(line) for line in output(capsys, *arguments, "--format", "jsonl").splitlines()]


@contextmanager
def server(workspace, drop, command=COMMAND, **environment):
    arguments = [*command, "serve", str(drop), "--workspace", str(workspace.folder)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            yield process
        finally:
            process.kill()
