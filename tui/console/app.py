"""The console: lays out the panes, and hands each key to its action in the order typed."""

import os
import signal
import subprocess
from asyncio import get_running_loop
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from inspect import isawaitable
from pathlib import Path

from textual import events
from textual.app import App, SystemCommand
from textual.containers import Grid
from textual.screen import Screen
from textual.theme import Theme
from textual.widget import Widget

from engine.errors import WatchfloorError
from engine.text.safety import one_line
from engine.workspace.workspace import Workspace
from tui import palette
from tui.console.actions import Actions
from tui.console.keys import ACTIONS, BY_KEY, GROUPS, Action
from tui.console.pages.page import Sheet
from tui.console.panes.bars import Heading, Hints, StatusLine, Warnings
from tui.console.panes.drift import DriftPane
from tui.console.panes.labels import LabelsPane
from tui.console.panes.ranked import RankedPane
from tui.console.prompt import Prompt
from tui.console.session import Session

Pane = RankedPane | DriftPane | LabelsPane
_THEME = Theme(
    "watchfloor",
    primary=palette.ACCENT,
    secondary=palette.BORDER,
    background=palette.BACKGROUND,
    surface=palette.SURFACE,
    panel=palette.SURFACE,
    foreground=palette.FOREGROUND,
)
# These need no list, so they answer even while it loads, and do not pause it.
_AT_ONCE = ("quit", "close", "palette", "seed", "filter", "page", "pane", "next_pane", "zoom", "cycle", "cycle_back")
_ON_ANY_PAGE = ("quit", "close", "palette", "page", "pane", "move", "open", "back")
_ON_A_STORY = {action.method.split()[0] for action in GROUPS["Decide"]} - {"select", "select_all"} | {"copy"}


class Console(App[None], inherit_bindings=False):
    CSS_PATH = "console.tcss"
    AUTO_FOCUS = None
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]

    def __init__(
        self, workspace: Workspace, drop: Path, operator: str, seed: str | None = None, zone: str | None = None
    ) -> None:
        super().__init__()
        self.session = Session(workspace, drop, operator, seed, zone)
        self.session.on_change, self.session.on_alarm = self.redraw, self.bell
        self.palette = palette.Palette.of_terminal()
        self.register_theme(_THEME)
        self.theme = "ansi-dark" if self.palette.plain else _THEME.name
        self.label_names = self.palette.plain
        self.ranked, self.drift, self.labels = RankedPane("ranked"), DriftPane("drift"), LabelsPane("labels")
        self.panes: list[Pane] = [self.ranked, self.drift, self.labels]
        self.pane: Pane = self.ranked
        self.zoomed = False
        self.sheet, self.prompt = Sheet("sheet"), Prompt()
        self._grid = Grid(*self.panes, id="panes")
        self._bars = Heading("heading"), Warnings("warnings"), StatusLine("status"), Hints("hints")
        self.actions = Actions(self)
        self.crash: BaseException | None = None

    def compose(self) -> Iterator[Widget]:
        yield from (self._bars[0], self._grid, self.sheet, *self._bars[1:], self.prompt)

    def on_mount(self) -> None:
        self.screen.set_class(self.palette.plain, "-plain")
        if not self.session.view.seed:
            self.actions.seed()
        self.redraw()
        self.call_after_refresh(self._start_work)
        if hasattr(signal, "SIGHUP") and not self.is_headless:
            for ending in (signal.SIGHUP, signal.SIGTERM):
                get_running_loop().add_signal_handler(ending, self.exit)

    def _start_work(self) -> None:
        for work in (self.session.keep_looking, self.session.keep_pulse, self.drift.keep_current):
            self.run_worker(work())

    def redraw(self) -> None:
        if not self.is_running:
            return
        self._grid.display, self.sheet.display = not self.sheet.page, bool(self.sheet.page)
        self._bars[-1].display = not self.prompt.is_open
        self._grid.set_class(self.zoomed, "-zoomed")
        self._grid.set_class(self.pane is not self.ranked, "-below")
        for pane in self.panes:
            pane.set_class(pane is self.pane, "-active")
        for part in (*([self.sheet] if self.sheet.page else self.panes), *self._bars):
            part.draw()

    async def on_event(self, event: events.Event) -> None:
        """Keys skip Textual's queues, where one typed ahead could overtake the key that changes its meaning."""
        if not isinstance(event, events.Key | events.Paste) or len(self.screen_stack) != 1 or event.is_forwarded:
            return await super().on_event(event)
        if isinstance(event, events.Paste):
            if self.prompt.is_open:  # pasted anywhere else, text would be a burst of verdicts
                self.prompt.insert(one_line(event.text))
            return None
        self.session.hush()
        key = event.character if event.is_printable and event.character != " " else event.key
        if self.prompt.is_open and key != "ctrl+c":
            await self.prompt.press(event)
        elif self.sheet.page and key in self.sheet.page.keys:
            await self.attempt(self.sheet.page.keys[key])
        elif key in BY_KEY:
            await self.perform(BY_KEY[key])
        return self.redraw()

    async def perform(self, action: Action) -> None:
        name, *arguments = action.method.split()
        page = self.sheet.page
        if page and name not in _ON_ANY_PAGE and not (page.shows_story and name in _ON_A_STORY):
            self.session.say("That key works in the panes. Esc goes back to them.")
            return
        if name not in _AT_ONCE and (not page or page.shows_story):
            await self.session.settled()
        if self.session.list and name not in ("quit", "close", "catch_up"):
            self.session.list.following = False
        await self.attempt(partial(getattr(self.actions, name), *arguments))

    async def attempt(self, work: Callable[[], object]) -> None:
        try:
            if isawaitable(outcome := work()):
                await outcome
        except WatchfloorError as error:
            self.session.say(str(error))
        self.redraw()

    def get_system_commands(self, screen: Screen) -> Iterator[SystemCommand]:
        for action in ACTIONS:
            yield SystemCommand(
                action.help, f"Key: {action.shown_keys}".replace("[", r"\["), partial(self._choose, action)
            )

    async def _choose(self, action: Action) -> None:
        if action.method.split()[0] not in _ON_ANY_PAGE and not (self.sheet.page and self.sheet.page.shows_story):
            self.sheet.pages.clear()
        await self.perform(action)

    def send_to_clipboard(self, text: str) -> None:
        self.copy_to_clipboard(text)
        if os.environ.get("TMUX") and not self.is_headless:  # by default tmux passes on only its own copies
            with suppress(OSError, subprocess.SubprocessError):
                subprocess.run(["tmux", "load-buffer", "-w", "-"], input=text.encode(), capture_output=True, timeout=2)

    def _handle_exception(self, error: Exception) -> None:
        """Textual's own report prints local variables, which hold posts."""
        self.crash = getattr(error, "error", error)
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        self._exit_renderables.clear()
