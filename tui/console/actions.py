"""What each key does. `keys` says which key does what."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from engine.clock import DAY, zone_named
from engine.errors import WatchfloorError
from engine.relevance.settings import METHODS
from engine.triage.view import ORDERS, QUEUES
from tui.console.background import in_background
from tui.console.verdicts import Verdicts

if TYPE_CHECKING:
    from tui.console.app import Console

_CYCLES = {"order": ORDERS, "queue": QUEUES, "method": METHODS}
# Pages load when they are first opened.
_PAGES = {
    "help": "help.HelpPage",
    "messages": "help.MessagesPage",
    "watches": "watches.WatchesPage",
    "entities": "words.EntitiesPage",
    "topics": "words.TopicsPage",
    "lexicon": "lexicon.LexiconPage",
    "relabel": "lexicon.RelabelPage",
    "files": "files.FilesPage",
    "export": "handover.ExportPage",
}


class Actions(Verdicts):
    def __init__(self, console: "Console") -> None:
        super().__init__(console)
        self._ask: Callable[..., None] = console.prompt.ask

    # Moving about

    def move(self, direction: str) -> None:
        (self.console.sheet if self.console.sheet.page else self.console.pane).move(direction)

    def pane(self, name: str) -> None:
        self.console.sheet.pages.clear()
        self.console.pane = next(pane for pane in self.console.panes if pane.id == name)

    def next_pane(self, by: str) -> None:
        panes = self.console.panes
        self.pane(panes[(panes.index(self.console.pane) + int(by)) % len(panes)].id or "")

    def zoom(self) -> None:
        self.console.zoomed = not self.console.zoomed

    def open(self) -> object:
        from tui.console.pages.story import StoryPage
        from tui.console.pages.words import DriftWordPage

        console, drift = self.console, self.console.drift
        if page := console.sheet.page:
            return page.line and page.line.opens and page.line.opens()
        if console.pane is not drift:
            return console.sheet.open(StoryPage(console, self.story))
        if not (drift.stretch and drift.hour and drift.neighbour):
            raise WatchfloorError("This hour has no neighbours. [ and ] change the hour.")
        return console.sheet.open(DriftWordPage(console, drift.stretch.drift, drift.hour, drift.neighbour))

    def back(self) -> None:
        console, session = self.console, self.session
        if console.sheet.page:
            console.sheet.pages.pop()
        elif session.list and session.list.selected:
            session.list.selected.clear()
        elif console.zoomed or console.pane is not console.ranked:
            console.zoomed, console.pane = False, console.ranked
        elif session.view.filter:
            session.change(filter="", stay=True)
        elif session.view.queue != "all":
            session.change(queue="all", stay=True)

    def close(self) -> None:
        self.back() if self.console.sheet.page else self.quit()

    def quit(self) -> None:
        self.console.leaving = True
        self.console.exit()

    def catch_up(self) -> None:
        if self.session.list:
            self.session.list.catch_up()

    def unseen(self) -> None:
        if not (self.session.list and self.session.list.visit_unseen()):
            raise WatchfloorError("Nothing unseen has gone in above your place. r catches up.")

    async def page(self, name: str) -> None:
        """Help opens over any page and the others in place of it. A page's own key closes it again."""
        module, _, page = _PAGES[name].partition(".")
        if name not in ("help", "messages", "files"):
            await self.session.settled()
        kind = getattr(await in_background(partial(import_module, f"tui.console.pages.{module}")), page)
        sheet = self.console.sheet
        if isinstance(sheet.page, kind):
            sheet.pages.pop()
            return
        if name != "help":
            sheet.pages.clear()
        await sheet.open(kind(self.console))

    async def palette(self) -> None:
        from tui.console.pages.commands import CommandsPage

        page = CommandsPage(self.console)
        page.ask()
        await self.console.sheet.open(page)
        await self.console.sheet.ready()

    # Choosing what is listed

    def seed(self) -> None:
        self._ask(
            'Seed: words, "a phrase" or #hashtags. A comma means or; -word excludes.',
            self._set_seed,
            self.session.view.seed,
        )

    def _set_seed(self, text: str) -> None:
        from engine.relevance.seed import Seed

        self.session.change(seed=Seed.parse(text).text)
        self.console.sheet.pages.clear()

    def add_to_seed(self, word: str = "") -> None:
        neighbour = self.console.drift.neighbour
        if not word and not (neighbour and self.console.pane is self.console.drift):
            raise WatchfloorError("Choose a word in the drift pane first: press 2.")
        word = word or (neighbour.word if neighbour else "")
        self._set_seed(f"{self.session.view.seed}, {word}")
        self.session.say(f"Added “{word}” to the seed.")

    def filter(self) -> None:
        hint = "Filter: text, a OR b, type:help, has:phone, since:2h, !word (see help)"
        self._ask(hint, self.list_posts, self.session.view.filter)

    async def list_posts(self, terms: str, story: int | None = None) -> None:
        from engine.triage.filter_syntax import parse_filter

        parse_filter(terms)
        self.session.change(filter=terms)
        self.pane("ranked")
        await self.session.settled()
        if self.session.list and self.session.list.go_to(story):
            self.session.list.following, self.session.list.top = False, 0

    def toggle_term(self, term: str) -> object:
        terms = self.session.view.filter.split()
        return self.list_posts(" ".join([t for t in terms if t != term] if term in terms else [*terms, term]))

    def time_window(self) -> None:
        def limit(answer: str) -> object:
            kept = [t for t in self.session.view.filter.split() if not t.startswith(("since:", "until:"))]
            ends = zip(("since", "until"), answer.split(" to "), strict=False)
            return self.list_posts(" ".join([*kept, *(f"{name}:{'T'.join(end.split())}" for name, end in ends if end)]))

        self._ask("Time window: 2h, or 13:00 to 15:00, or 2017-09-10T13:00. Empty for all.", limit)

    def cycle(self, choice: str, by: int = 1) -> None:
        options = _CYCLES[choice]
        self.session.change(
            stay=False, **{choice: options[(options.index(getattr(self.session.view, choice)) + by) % len(options)]}
        )

    def cycle_back(self, choice: str) -> None:
        self.cycle(choice, -1)

    def add_watch(self, query: str = "") -> None:
        from engine.triage.filter_syntax import parse_filter, term

        view = self.session.view
        query = query or view.filter or term("seed", view.seed)
        parse_filter(query)
        self.session.workspace.decisions.add_watch(self.session.operator, query)
        self.session.say(f"Watching {query}. Press w for your watches.")
        self.session.look_again()

    # Drift

    def hour(self, by: str) -> object:
        return self.console.drift.shift(int(by))

    def day(self, by: str) -> object:
        return self.console.drift.shift(int(by) * DAY // self.session.view.bucket)

    def bucket(self, by: str) -> None:
        from engine.drift.timeline import BUCKETS

        self.session.change(bucket=BUCKETS[(BUCKETS.index(self.session.view.bucket) + int(by)) % len(BUCKETS)])

    def zone(self) -> None:
        def change(name: str) -> None:
            zone_named(name)
            self.session.change(zone=name)

        self._ask("Time zone: UTC, or a name such as America/New_York", change, self.session.view.zone)

    # The rest

    def label_names(self) -> None:
        self.console.label_names = not self.console.label_names

    def copy(self, text: str = "") -> None:
        from tui.console.pages.story import quoted

        self.console.send_to_clipboard(text or quoted(self.story.post))
        self.session.say("Sent to your terminal's clipboard. If nothing arrived, X writes a file.")

    def report(self) -> None:
        def write(answer: str) -> object:
            from engine.handover.report import period_start
            from tui.console.pages.handover import ReportPage

            since = period_start(answer, self.session.listing) if answer else None
            return self.console.sheet.open(ReportPage(self.console, since))

        self._ask("Report on the period since: 12h, 06:00 or a date. Empty for all.", write)

    def rename(self) -> None:
        def change(name: str) -> None:
            if not name:
                raise WatchfloorError("Type the name that your verdicts should carry.")
            self.session.operator = self.session.triage.ledger.operator = name[:24]
            self.session.change()

        self._ask("Your name, as the others see it. Next time, give it with --operator.", change, self.session.operator)
