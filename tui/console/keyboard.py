"""Hands each key to its action, in the order typed.

Keys skip Textual's queues, where one typed ahead over a slow link could overtake the key that changes its meaning.
"""

import asyncio
from collections import deque
from functools import partial
from typing import TYPE_CHECKING

from textual.events import Key, Paste

from engine.errors import WatchfloorError
from engine.text.safety import one_line
from tui.console.keys import BY_KEY, GROUPS, Action

if TYPE_CHECKING:
    from tui.console.app import Console

_SLOW_SECONDS = 1.0
_ON_ANY_PAGE = {"quit", "close", "palette", "page", "pane", "move", "open", "back"}
_ON_ANY_PAGE |= {"seed", "filter", "time_window", "zone", "report", "rename"}
# These need no list, so they answer even while it loads.
_AT_ONCE = _ON_ANY_PAGE - {"move", "open", "back", "report", "rename"} | {"next_pane", "zoom", "cycle", "cycle_back"}
_ON_A_STORY = {action.name for action in GROUPS["Decide"]} - {"select", "select_all"} | {"copy"}


class Keyboard:
    def __init__(self, console: "Console") -> None:
        self._console = console
        self._typed: deque[Key | Paste] = deque()
        self.task: asyncio.Task[None] | None = None
        """Works through the keys, and ends when none is left."""
        self.waiting = False
        """Whether one key has taken so long that Esc or Ctrl+C may break in."""

    def take(self, event: Key | Paste) -> None:
        if isinstance(event, Key) and event.key.startswith("alt+") and event.character:
            self.take(Key("escape", None))  # which is how Esc arrives with another key hard on its heels
            event = Key(event.key.removeprefix("alt+"), event.character)
        if self.waiting and self.task and isinstance(event, Key) and event.key in ("escape", "ctrl+c"):
            self.task.cancel()
            self.task, self.waiting = None, False
            self._typed.clear()
        self._typed.append(event)
        if self.task is None or self.task.done():
            self.task = asyncio.create_task(self._work_through())

    async def _work_through(self) -> None:
        while self._typed and not self._console.leaving:
            slow = asyncio.get_running_loop().call_later(_SLOW_SECONDS, self._say_waiting)
            try:
                await self._console.attempt(partial(self._press, self._typed.popleft()))
            finally:
                slow.cancel()
            self.waiting = False
            self._console.redraw()
            await asyncio.sleep(0)

    def _say_waiting(self) -> None:
        self.waiting = True
        self._console.redraw()

    async def _press(self, event: Key | Paste) -> None:
        console, page = self._console, self._console.sheet.page
        if isinstance(event, Paste):
            if console.prompt.is_open:  # pasted anywhere else, text would be a burst of verdicts
                await console.prompt.insert(one_line(event.text))
            return
        console.session.hush()
        key = event.character if event.character and event.is_printable and event.character != " " else event.key
        if console.prompt.is_open and key != "ctrl+c":
            await console.prompt.press(event)
        elif page and key in page.keys:
            await console.sheet.ready()
            await console.attempt(page.keys[key])
        elif key in BY_KEY:
            await self.perform(BY_KEY[key])

    def works_here(self, action: Action) -> bool:
        page = self._console.sheet.page
        return not page or action.name in _ON_ANY_PAGE or (page.shows_story and action.name in _ON_A_STORY)

    async def perform(self, action: Action) -> None:
        console, session, name = self._console, self._console.session, action.name
        page = console.sheet.page
        if not self.works_here(action):
            raise WatchfloorError("That key works in the panes. Esc goes back to them.")
        if not page and name in _ON_A_STORY | {"select"} and console.pane is console.drift and console.one_pane:
            raise WatchfloorError("That key acts on a story, and none is in sight. Press 1 for the list.")
        if page and name in ("move", "open"):
            await console.sheet.ready()
        elif name not in _AT_ONCE and not (page and name == "back"):
            await session.settled()
        if session.list and name not in ("quit", "close", "catch_up"):
            session.list.hold()
        await console.attempt(partial(getattr(console.actions, name), *action.method.split()[1:]))
