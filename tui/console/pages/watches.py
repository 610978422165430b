"""The operator's standing watches."""

from functools import partial

from rich.text import Text

from tui.console.pages.page import Line, Page, PageContext


class WatchesPage(Page):
    title, hints, live = "Watches", "Enter list-its-unread  a add  d delete", True

    def __init__(self, context: PageContext) -> None:
        super().__init__(context)
        question = 'Watch for, as a filter: type:help, or place:"elm st", or seed:"levee, dam"'
        self.keys = {"a": lambda: context.prompt.ask(question, self.session.add_watch), "d": self._delete}

    def _delete(self) -> None:
        if self.line and self.line.item:
            self.session.remove_watch(self.line.item)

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
                partial(self.context.list_posts, f"is:unread {watch.query}"),
                watch.query,
            )
            for watch in self.session.watches
        ]
