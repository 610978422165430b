"""Hands each key to its action, in the order typed.

Keys skip Textual's queues, where one typed ahead over a slow link could overtake the key that changes its meaning.
"""

import asyncio
import time
from collections import deque
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from textual.events import Key, Paste

from engine.errors import WatchfloorError
from engine.text.safety import one_line
from tui.console.keys import BY_KEY, GROUPS, Action
from tui.console.pasting import BURST_GAP_SECONDS, is_pasted, may_be_pasted_note

if TYPE_CHECKING:
    from tui.console.app import Console

_SLOW_SECONDS = 1.0
# A long paste comes in pieces. It has ended once no key has come for this long.
_PASTE_PAUSE_SECONDS = 0.25
_LOOK_AHEAD = 400
_PASTE_IGNORED = "Pasted text was ignored. To search for it or note it, press / or n first."
_AS_TEXT = {"enter": "\n", "ctrl+j": "\n", "escape": "\x1b"}
_ON_ANY_PAGE = {"quit", "close", "palette", "page", "pane", "move", "open", "back"}
_ON_ANY_PAGE |= {"seed", "filter", "time_window", "zone", "report", "rename"}
# These need no list, so they answer even while it loads.
_AT_ONCE = _ON_ANY_PAGE - {"move", "open", "back", "report", "rename"} | {"next_pane", "zoom", "cycle", "cycle_back"}
_ON_A_STORY = {action.name for action in GROUPS["Decide"]} - {"select", "select_all"} | {"copy"}


class Keyboard:
    def __init__(self, console: "Console") -> None:
        self._console = console
        self._typed: deque[Key | Paste] = deque()
        self._pressed_at = 0.0
        """When the key in hand was typed."""
        self._last_taken_at = 0.0
        self.task: asyncio.Task[None] | None = None
        """Works through the keys, and ends when none is left."""
        self.waiting = False
        """Whether one key has taken so long that Esc or Ctrl+C may break in."""

    def take(self, event: Key | Paste) -> None:
        if isinstance(event, Key) and event.key.startswith("alt+") and event.character:
            self.take(Key("escape", None))  # which is how Esc arrives with another key hard on its heels
            event = Key(event.key.removeprefix("alt+"), event.character)
        self._last_taken_at = time.monotonic()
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
            else:
                console.session.say(_PASTE_IGNORED)
            return
        console.session.hush()
        self._pressed_at = event.time
        key = event.character if event.character and event.is_printable and event.character != " " else event.key
        if console.prompt.is_open and key != "ctrl+c":
            await console.prompt.press(event)
        elif await self._was_pasted(event):
            return
        elif page and key in page.keys:
            await console.sheet.ready()
            await console.attempt(page.keys[key])
        elif key in BY_KEY:
            await self.perform(BY_KEY[key])

    async def _was_pasted(self, event: Key) -> bool:
        """Whether this key begins text that was pasted with no marks around it. If so, the text is dealt with."""
        if not event.is_printable or event.character in ("j", "k"):  # moving is harmless, and must not wait
            return False
        if not self._typed or self._typed[-1].time - event.time < BURST_GAP_SECONDS * len(self._typed):
            await self._quiet_for(BURST_GAP_SECONDS)
        burst = [event]
        for following in islice(self._typed, _LOOK_AHEAD):
            if not isinstance(following, Key) or following.time - burst[-1].time > BURST_GAP_SECONDS:
                break
            burst.append(following)
        text = "".join(_AS_TEXT.get(key.key) or key.character or "" for key in burst)
        pasted = is_pasted(text)
        if pasted or may_be_pasted_note(text):
            await self._quiet_for(_PASTE_PAUSE_SECONDS)
            last = event.time
            while self._typed and self._typed[0].time - last < _PASTE_PAUSE_SECONDS:
                last = self._typed.popleft().time
            if pasted:
                self._console.session.say(_PASTE_IGNORED)
            else:
                await self.perform(BY_KEY["n"])
                if self._console.prompt.is_open:
                    await self._console.prompt.confirm(
                        "That may have been pasted. Enter makes it a note, Esc drops it.", text[1:].partition("\n")[0]
                    )
            return True
        return False

    async def _quiet_for(self, seconds: float) -> None:
        while (left := self._last_taken_at + seconds - time.monotonic()) > 0:
            await asyncio.sleep(left)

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
            being_read = session.list.hold(self._pressed_at)
            if being_read is not None and being_read == session.list.current:
                session.say("The top row changed as you pressed, so the key went to the story that you were reading.")
            elif being_read is not None and name in _ON_A_STORY:
                raise WatchfloorError("The list changed as you pressed, so nothing was decided. Read it again.")
        await console.attempt(partial(getattr(console.actions, name), *action.method.split()[1:]))
