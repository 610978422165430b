"""Driving a console as an operator would: keys in, the text on screen out."""

import asyncio
import os
import time
from contextlib import asynccontextmanager

from textual import events

from engine.post import Post
from engine.workspace.workspace import Workspace
from tests.support import START
from tui.console.app import Console

HOSTILE = [
    Post(f"hostile-post-{number}", f"quokka {text}", START + 12 * 3600, "[/b][@click=app.quit]\x1b[5mevil")
    for number, text in enumerate(
        [
            "[/urgent] [@click=app.quit]press[/] [URGENT]",
            "\x1b]0;owned\x07 \x1b[2J \x9b31m \u202eescapes",
            "فيضان في المدينة نحتاج مساعدة",
            "洪水が来ています、助けてください" * 12,
            "👨‍👩‍👧‍👦❤️👍🏽" * 30,
            "Z" + "\u0301" * 2000 + "\u200b" * 500,
            "flood " * 1600,
            "first line\n\nsecond line https://example.org/a/very/long/link/that/says/nothing and more",
        ]
    )
]


class Operator:
    def __init__(self, console, pilot):
        self.console, self.pilot, self.session = console, pilot, console.session

    @property
    def lines(self):
        return [strip.text for strip in self.console.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def post(self):
        return self.session.story.post

    @property
    def listed(self):
        return self.session.list.listing.stories(self.session.list.order.tolist())

    def verdicts(self):
        """What is on disk, as (post id, value)."""
        return [(entry.post_id, entry.value) for entry in self.session.workspace.decisions.after(0)]

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    def send(self, text):
        """Keys in one burst, as they come over a slow link."""
        names = {"\n": "enter", "\x1b": "escape", " ": "space", "\t": "tab"}
        for character in text:
            self.console.post_message(events.Key(names.get(character, character), character))

    async def type(self, text):
        self.send(text)
        await self.settle()

    async def settle(self):
        await self.pilot.pause(0)
        if self.console.keyboard.task:
            await self.console.keyboard.task
        await self.session.settled()
        await self.console.stack.ready()
        await asyncio.gather(*self.console.jobs.running)
        await self.pilot.pause(0)

    async def until(self, condition):
        """The limit only ends a test that would hang."""
        deadline = time.monotonic() + float(os.environ.get("TEST_PATIENCE", 120))
        while not condition():
            assert time.monotonic() < deadline, f"it never happened:\n{self.screen}"
            await asyncio.sleep(0.02)

    async def see(self, *texts):
        await self.until(lambda: all(text in self.screen for text in texts))


@asynccontextmanager
async def working(folder, drop, operator="ana", seed="odalys", size=(80, 24)):
    with Workspace(folder, create=True) as workspace:
        console = Console(workspace, drop, operator, seed)
        try:
            async with console.run_test(size=size) as pilot:
                at_work = Operator(console, pilot)
                await at_work.settle()
                yield at_work
        finally:
            console.session.close()
        assert console.crash is None
