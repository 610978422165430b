"""The one-line question at the foot of the screen."""

from collections.abc import Callable, Iterator
from inspect import isawaitable

from textual import events
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static

from engine.errors import WatchfloorError
from engine.text.safety import one_line

_EDITING = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS)}


class Prompt(Vertical):
    """Keys are applied as they come, not queued, so that text typed ahead over a slow link is never run as commands."""

    def __init__(self) -> None:
        super().__init__(id="prompt")
        self._question, self.field = Static(), Input(compact=True, select_on_focus=False, max_length=2000)
        self._answer: Callable[[str], object] | None = None
        self.field.cursor_blink = False

    def compose(self) -> Iterator[Widget]:
        yield self._question
        yield self.field

    @property
    def is_open(self) -> bool:
        return self._answer is not None

    def ask(self, question: str, answer: Callable[[str], object], value: str = "") -> None:
        """`value` starts selected: typing replaces it, and an arrow key keeps it."""
        self._answer, self.display = answer, True
        self._question.update(Content(question))
        self.field.value = value
        self.field.select_all()
        self.screen.set_focus(self.field)

    def insert(self, text: str) -> None:
        self.field.replace(text, *self.field.selection)

    async def press(self, event: events.Key) -> None:
        if event.key == "escape":
            self._close()
        elif event.key == "enter" and self._answer:
            try:
                if isawaitable(outcome := self._answer(one_line(self.field.value))):
                    await outcome
            except WatchfloorError as error:
                self._question.update(Content.styled(one_line(str(error)), "bold"))
            else:
                self._close()
        elif event.is_printable and event.character:
            self.insert(event.character)
        elif event.key in _EDITING:
            await self.field.run_action(_EDITING[event.key])

    def _close(self) -> None:
        self._answer, self.display = None, False
        self.screen.set_focus(None)
