"""The real command on a real pseudo-terminal."""

import json
import os
import re
import select
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from engine.workspace.database import engine_lock, engine_runs
from engine.workspace.workspace import Workspace
from tests.support import wait_for

termios = pytest.importorskip("termios")

# As a login does, it makes the terminal its own, so that closing it is a hang-up.
_PROGRAM = "import os, sys; os.login_tty(0); from tui.cli import main; {}; sys.exit(main())"
_NOTE_IMPORTS = """import json, atexit; from tui.console.app import Console; start = Console._start_work
note = lambda: open(os.environ['IMPORTS'], 'a').write(json.dumps(list(sys.modules)) + chr(10))
Console._start_work = lambda self: (note(), start(self)); atexit.register(note)"""


class Terminal:
    def __init__(self, process, screen):
        self.process, self.screen, self.received = process, screen, b""

    def read(self):
        with suppress(OSError):
            while select.select([self.screen], [], [], 0)[0] and (more := self.screen.read(1 << 16)):
                self.received += more
        return self.received

    def type(self, keys, until):
        start = len(self.read())
        self.screen.write(keys.encode())
        wait_for(lambda: until.encode() in self.read()[start:])

    def ended(self):
        wait_for(lambda: self.read() and self.process.poll() is not None)
        self.read()
        return self.process.returncode


@contextmanager
def terminal(folder, drop, first="pass", **environment):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    command = [sys.executable, "-c", _PROGRAM.format(first), "watch", drop, "--workspace", folder, "--seed", "quokka"]
    process = subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TMUX": ""} | environment
    )
    os.close(theirs)
    with os.fdopen(ours, "r+b", buffering=0) as screen:
        try:
            opened = Terminal(process, screen)
            wait_for(lambda: b"judged on" in opened.read())
            yield opened
        finally:
            process.kill()
            process.wait()


def test_no_escape_in_a_post_reaches_the_terminal_and_no_model_library_loads(copy, landfall, tmp_path):
    imports = tmp_path / "imports"
    with engine_lock(copy), terminal(copy, landfall[1], _NOTE_IMPORTS, IMPORTS=str(imports)) as ana:
        ana.type("/owned\r", until="escapes")
        ana.type("\r", until="Story")
        for key, until in (("E", "Places"), ("T", "Topics"), ("L", "seed words"), ("R\r", "Situation report")):
            ana.type(key, until)
        ana.screen.write(b"\x03")
        assert ana.ended() == 0
    assert b"]0;owned" in ana.received
    for escape in ("\x1b]0;", "\x1b[5m", "owned\x07", "\x9b", "\u202e"):
        assert escape.encode() not in ana.received
    assert b"\x1b[?1049l" in ana.received  # the screen was given back
    at_first_frame, at_exit = (set(json.loads(line)) for line in imports.read_text().splitlines())
    assert "numpy" not in at_first_frame
    assert not at_exit & {"torch", "gensim", "onnxruntime", "transformers"}


@pytest.mark.parametrize(
    ("environment", "colours"),
    [({"NO_COLOR": "1"}, r"[349][0-8]|10[0-7]"), ({"TERM": "xterm", "COLORTERM": ""}, r"[34]8")],
)
def test_a_plain_terminal_gets_no_colour_that_it_lacks(copy, landfall, environment, colours):
    with engine_lock(copy), terminal(copy, landfall[1], **environment) as ana:
        ana.type("e/Tessaly\r", until="/place")
    codes = {
        code for codes in re.findall(r"\x1b\[([\d;]*)m", ana.received.decode("latin-1")) for code in codes.split(";")
    }
    assert "7" in codes  # the cursor, in reverse
    assert not [code for code in codes if re.fullmatch(colours, code)]


@pytest.mark.parametrize("ending", ["hang-up", "ctrl+c", "kill"])
def test_however_it_ends_no_verdict_is_lost_and_no_engine_is_left(copy, landfall, ending):
    with terminal(copy, landfall[1]) as ana:
        wait_for(lambda: ana.read() and engine_runs(copy))
        (engine,) = psutil.Process(ana.process.pid).children()
        ana.type("me", until="[escalated")
        if ending == "hang-up":
            ana.screen.close()
            ana.process.wait(120)
        else:
            ana.screen.write(b"\x03") if ending == "ctrl+c" else ana.process.send_signal(signal.SIGKILL)
            ana.ended()

    def gone():
        with suppress(psutil.NoSuchProcess):
            return engine.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(gone)
    with Workspace(copy) as workspace:
        assert [entry.value for entry in workspace.decisions.after(0)] == ["keep", "escalate"]
