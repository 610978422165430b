"""The command palette: every action, narrowed by what is typed."""

from collections.abc import Awaitable, Callable
from functools import partial

from rich.text import Text

from tui.console.keys import GROUPS, Action
from tui.console.pages.page import Line, Page, PageContext


class CommandsPage(Page):
    """A page under the prompt, not Textual's palette, which loses a command typed ahead of its search."""

    title, live = "Commands", True

    def __init__(self, context: PageContext, perform: Callable[[Action], Awaitable[None]]) -> None:
        super().__init__(context)
        self._perform = perform
        self._words: list[str] = []

    def ask(self) -> None:
        question = "Type part of a command. ↑ ↓ choose, Enter runs it, Esc goes back."
        self.prompt.ask(question, self._run, on_key=self._narrow)

    async def _narrow(self, key: str) -> None:
        stack, words = self.stack, self.prompt.field.value.casefold().split()
        if key == "escape":
            stack.pages.remove(self)
        elif key in ("up", "down", "pageup", "pagedown"):
            stack.move(key.replace("page", "page_"))
        elif words != self._words:
            self._words, self.cursor = words, 0
            await stack.rebuild()
            await stack.ready()

    async def _run(self, _: str) -> None:
        self.stack.pages.remove(self)
        if self.line and self.line.opens:
            await self.context.jobs.attempt(self.line.opens)

    def build(self, width: int) -> list[Line]:
        typed = " ".join(self._words)
        found = [
            (action, group)
            for group, actions in GROUPS.items()
            for action in actions
            if all(word in f"{action.help} {group}".casefold() for word in self._words)
        ]
        found.sort(key=lambda pair: [not holds(pair[0].help.casefold(), typed) for holds in _CLOSEST_FIRST])
        return [
            Line(
                Text.assemble(
                    (f"{action.shown_keys:11}", self.palette["accent"]),
                    f"{action.help:48}",
                    (group if width > 72 else "", self.palette["quiet"]),
                ),
                partial(self._perform, action),
            )
            for action, group in found
        ] or self.prose("No command has these words.", width)


_CLOSEST_FIRST = (str.__eq__, str.startswith, str.__contains__)
