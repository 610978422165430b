import random
from pathlib import Path

import pytest
from textual import events

from tui.console.actions import Actions
from tui.console.keys import ACTIONS, BY_KEY

MANUAL = Path(__file__).parents[2] / "docs" / "shift.md"


def test_no_key_has_two_meanings_and_each_has_its_method():
    assert len(BY_KEY) == sum(len(action.keys) for action in ACTIONS)
    assert all(callable(getattr(Actions, action.name)) for action in ACTIONS)


def test_the_manual_lists_every_action():
    manual = MANUAL.read_text(encoding="utf-8")
    for action in ACTIONS:
        keys = " ".join(f"`{key}`" for key in action.shown_keys.split())
        assert f"| {keys} | {action.help} |" in manual


async def test_help_and_the_palette_list_every_action(console):
    async with console(size=(80, 130)) as ana:
        for key in ("?", ":"):
            await ana.press(key)
            shown = " ".join(ana.screen.split())
            assert [a.help for a in ACTIONS if f"{a.shown_keys} {a.help}" not in shown] == []


async def test_the_palette_runs_the_action_that_is_typed_ahead(console, monkeypatch):
    async with console() as ana:
        await ana.type("?:escal\n:add a note\nby palette\n:nonsense\n:\x1b")
        assert [value for _, value in ana.verdicts()] == ["escalate", "by palette"]
        await ana.see("1 Ranked")

        ran = []
        for name in {action.name for action in ACTIONS} - {"palette"}:
            monkeypatch.setattr(ana.console.actions, name, lambda *given, name=name: ran.append([name, *given]))
        others = [action for action in ACTIONS if action.name != "palette"]
        for action in others:
            ana.send(":")
            ana.console.post_message(events.Paste(action.help))
            ana.send("\n")
        await ana.settle()
        assert ran == [action.method.split() for action in others]


async def test_nothing_typed_after_quitting_is_acted_on(console):
    async with console() as ana:
        ana.send("mqxx")
        await ana.until(lambda: ana.console.ui.quitting and ana.console.keyboard.task.done())
        assert [value for _, value in ana.verdicts()] == ["keep"]


@pytest.mark.parametrize(("seed", "size"), [(1, (80, 24)), (2, (130, 40)), (3, (40, 10))])
async def test_mashing_the_keys_finds_no_fault(console, seed, size):
    chance = random.Random(seed)
    keys = [key for key in BY_KEY if key not in ("q", "ctrl+c")] + ["enter", "escape"] * 8
    keys += [*'S-="é洪', "backspace", "delete", "ctrl+w", "ctrl+u", "ctrl+x", "ctrl+v"]
    async with console(size=size) as ana:
        for _ in range(5):
            for key in chance.choices(keys, k=40):
                ana.console.post_message(events.Key(key, key if len(key) == 1 else None))
            await ana.settle()
            await ana.pilot.resize_terminal(*(max(1, side + chance.randint(-12, 12)) for side in size))
        log = ana.session.workspace.log
        assert ana.console.is_running
        assert not log.exists() or not log.read_text()
