"""The operator's standing watches."""

from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from tui.console.pages.page import Line, Page

if TYPE_CHECKING:
    from tui.console.app import Console


class WatchesPage(Page):
    title, hints, live = "Watches", "Enter list-its-unread  a add  d delete", True

    def __init__(self, console: "Console") -> None:
        super().__init__(console)
        question = 'Watch for, as a filter: type:help, or place:"elm st", or seed:"levee, dam"'
        self.keys = {"a": lambda: console.prompt.ask(question, console.actions.add_watch), "d": self._delete}

    def _delete(self) -> None:
        if self.line and self.line.item:
            self.session.workspace.decisions.remove_watch(self.session.operator, self.line.item)
            self.session.say(f"No longer watching {self.line.item}")
            self.session.look_again()

    def build(self, width: int) -> list[Line]:
        if not self.session.watches:
            about = "A watch is a saved filter. It counts its unread stories, and rings for a new urgent one."
            return self.prose(f"{about} Press a to add one.", width)
        return [Line(Text(" unread  urgent  filter", "bold"))] + [
            Line(
                Text.assemble(
                    f"{watch.unread:7,} ",
                    (f"{watch.urgent:7,}", self.palette["alert"]),
                    f"  {watch.query}",
                    (f"  {watch.problem}", self.palette["alert"]),
                ),
                partial(self.console.actions.list_posts, f"is:unread {watch.query}"),
                watch.query,
            )
            for watch in self.session.watches
        ]
