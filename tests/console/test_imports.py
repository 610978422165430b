import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "modules",
    [
        "tui.cli, tui.commands.stored, tui.commands.live",
        "engine.api.basics, engine.api.text, engine.api.workspace",
        "tui.console.app, tui.console.pages.help, tui.console.pages.files, tui.console.pages.commands",
    ],
)
def test_what_must_answer_at_once_loads_no_numpy(modules):
    code = f"import sys, {modules}; print(*{{'numpy', 'scipy'}} & set(sys.modules), end='')"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout == b""
