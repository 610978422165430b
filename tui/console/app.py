"""The console: lays out the panes, and keeps them drawn."""

import os
import signal
import subprocess
import time
from asyncio import Task, create_task, get_running_loop
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import isawaitable
from pathlib import Path

from textual import events
from textual.app import App
from textual.containers import Grid
from textual.theme import Theme
from textual.widget import Widget

from engine.workspace.workspace import Workspace
from tui import palette
from tui.console.actions import Actions
from tui.console.keyboard import Keyboard
from tui.console.pages.page import Sheet
from tui.console.panes.bars import Heading, Hints, Legend, StatusLine, Warnings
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
_WIDE_FROM, _TALL_FROM = 120, 32
_THREE_PANES_FROM = 76, 20


class Console(App[None], inherit_bindings=False):
    CSS_PATH = "console.tcss"
    AUTO_FOCUS = None
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, workspace: Workspace, drop: Path, operator: str, seed: str | None = None, zone: str | None = None
    ) -> None:
        self.palette = palette.Palette.of_terminal()
        # Textual picks its NO_COLOR filter here, before the theme is set, and the other one gives black on black.
        super().__init__(ansi_color=self.palette.plain)
        self.session = Session(workspace, drop, operator, seed, zone)
        self.session.on_change, self.session.on_alarm = self.redraw, self.bell
        self.register_theme(_THEME)
        self.theme = "ansi-dark" if self.palette.plain else _THEME.name
        self.label_names = self.palette.plain
        self.ranked, self.drift, self.labels = RankedPane("ranked"), DriftPane("drift"), LabelsPane("labels")
        self.panes: list[Pane] = [self.ranked, self.drift, self.labels]
        self.pane: Pane = self.ranked
        self.zoomed = False
        self.sheet, self.prompt = Sheet("sheet"), Prompt()
        self._grid = Grid(*self.panes, id="panes")
        self._bars = Heading("heading"), Legend("legend"), Warnings("warnings"), StatusLine("status"), Hints("hints")
        self.actions, self.keyboard = Actions(self), Keyboard(self)
        self.chores: dict[Task[None], str] = {}
        self.leaving = False
        self.crash: BaseException | None = None

    @property
    def wide(self) -> bool:
        return self.size.width >= _WIDE_FROM

    @property
    def one_pane(self) -> bool:
        """A small terminal gets one usable pane at a time, not three cramped ones."""
        return self.zoomed or self.size.width < _THREE_PANES_FROM[0] or self.size.height < _THREE_PANES_FROM[1]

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
        for work in (self.session.keep_looking, self.session.keep_checking_health, self.drift.keep_current):
            self.run_worker(work())

    def redraw(self) -> None:
        if not self.is_running:
            return
        self._grid.display, self.sheet.display = not self.sheet.page, bool(self.sheet.page)
        layout = {
            "-wide": self.wide,
            "-tall": self.size.height >= _TALL_FROM,
            "-one": self.one_pane,
            "-below": self.pane is not self.ranked,
            "-drift": self.pane is self.drift,
        }
        if self._grid.classes != (classes := {name for name, holds in layout.items() if holds}):
            self._grid.set_classes(classes)
        for pane in self.panes:
            pane.set_class(pane is self.pane, "-active")
        self.drift.check()
        for part in (*([self.sheet] if self.sheet.page else self.panes), *self._bars):
            part.draw()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste):
            self.session.key_at = time.monotonic()
            self.keyboard.take(event)
        else:
            await super().on_event(event)

    async def attempt(self, work: Callable[[], object]) -> None:
        """Whatever goes wrong in one action is a message, not the end of the shift."""
        try:
            if isawaitable(outcome := work()):
                await outcome
        except Exception as error:
            self.session.say(self.session.explain(error))

    def start_chore(self, doing: str, work: Callable[[], object]) -> Task[None]:
        """Long work that the keys need not wait for. The foot of the screen names it until it ends."""

        async def run() -> None:
            await self.attempt(work)
            del self.chores[task]
            self.redraw()

        task = create_task(run())
        self.chores[task] = doing
        return task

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
