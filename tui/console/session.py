"""One console's state, and the background work that keeps it current. Nothing here draws."""

import asyncio
import time
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from engine.clock import zone_named
from engine.errors import FilterError, WatchfloorError
from engine.service.status import crash_report
from engine.text.safety import one_line
from engine.triage.view import View
from engine.workspace.coordination import Presence
from engine.workspace.workspace import Workspace
from tui.console.health import Health, Monitor
from tui.console.memory import return_free_memory

if TYPE_CHECKING:
    from engine.triage.reading_list import ReadingList
    from engine.triage.stories import Story
    from engine.triage.triage import Listing, Triage
    from engine.triage.watches import Watch, WatchCounter

T = TypeVar("T")
_HEALTH_SECONDS = 0.5
_PAUSE_SECONDS = 0.6
_MESSAGE_SECONDS = 6
# Between looks that nobody asked for, rest this many times as long as the last one took.
_REST = 2
# Further down than this, the operator has jumped rather than read.
_MOST_REMEMBERED = 2000


class Session:
    def __init__(self, workspace: Workspace, drop: Path, operator: str, seed: str | None, zone: str | None) -> None:
        self.workspace, self.drop, self.operator = workspace, drop, operator
        self._console = uuid.uuid4().hex
        self._place = workspace.coordination.place(operator)
        saved = View(**self._place.get("view", {}))
        if seed and seed != saved.seed:
            saved, self._place = View(one_line(seed), bucket=saved.bucket, zone=saved.zone), {}
        self.view = replace(saved, seed=saved.seed or workspace.decisions.setting("seed", ""), zone=zone or saved.zone)
        self.last_screen: list[int] = self._place.get("screen", [])
        """The store rows that were on screen last time, shown while the ranker loads."""

        self.list: ReadingList | None = None
        self.rows = 10
        self.on_screen: list[Story] = []
        self.watches: list[Watch] = []
        self.health = Health(workspace.posts.totals())
        self.period: tuple[int, int] | None = None
        """The first and last believable time of a post."""
        self.looks = self.disputes = 0
        self.problem = ""
        self._logged: set[str] = set()
        self.messages: deque[tuple[float, str]] = deque(maxlen=200)
        self._message_until = 0.0
        self.on_change: Callable[[], None] = lambda: None
        self.on_alarm: Callable[[], None] = lambda: None

        self._monitor = Monitor(workspace, drop)
        self._triage: Triage | None = None
        self._watch_counter: WatchCounter | None = None
        self.key_at = 0.0
        self._looked_at: tuple[object, object] = None, None
        self._ledger_version = -1
        self._stay_on: str | None = None
        self._worker = ThreadPoolExecutor(1, "triage")
        self._wanted, self._settled = asyncio.Event(), asyncio.Event()

    @property
    def triage(self) -> "Triage":
        if self._triage is None:  # NumPy and SciPy load here, after the first frame
            from engine.triage.triage import Triage

            self._triage = Triage(self.workspace, self.operator)
        return self._triage

    @property
    def listing(self) -> "Listing":
        if self.list is None:
            raise WatchfloorError(self.problem or "The list is still loading.")
        return self.list.listing

    @property
    def zone(self) -> tzinfo:
        return zone_named(self.view.zone)

    @property
    def story(self) -> "Story | None":
        current = self.list.current if self.list else None
        return self.list.listing.stories([current])[0] if self.list and current is not None else None

    @property
    def message(self) -> str:
        return self.messages[-1][1] if time.monotonic() < self._message_until else ""

    @property
    def warnings(self) -> Sequence[str]:
        shortfall = self.list.listing.survey.search.shortfall if self.list else ""
        broken = [f"The watch {watch.query} is not understood (w)." for watch in self.watches if watch.problem]
        lexicon = self._triage.lexicon_problem if self._triage else ""
        return [warning for warning in (self.problem, shortfall, lexicon, *broken, *self.health.warnings) if warning]

    def say(self, message: str) -> None:
        self.messages.append((time.time(), one_line(message)))
        self._message_until = time.monotonic() + _MESSAGE_SECONDS

    def explain(self, error: Exception) -> str:
        """An error as a message. A fault of our own is logged once, by its frames alone: its text may hold a post."""
        if isinstance(error, WatchfloorError):
            return one_line(str(error))
        if (report := crash_report(error)) not in self._logged:
            self._logged.add(report)
            with suppress(OSError), self.workspace.log.open("a") as log:
                log.write(report)
        return f"A fault in Watchfloor ({type(error).__name__}), noted in {self.workspace.log.name}. Verdicts are safe."

    def hush(self) -> None:
        self._message_until = 0

    def change(self, *, stay: bool = False, **changes: Any) -> None:
        """Choose another view. Its list starts at the top, or with `stay` on the same story."""
        self._stay_on = self.story.post.id if stay and self.story else None
        self.view = replace(self.view, **changes)
        self._settled.clear()
        self.look_again()

    def look_again(self) -> None:
        self._wanted.set()

    async def settled(self) -> None:
        """Wait for the list to show the chosen view, so that a key typed ahead acts on the story it was meant for."""
        await self._settled.wait()

    async def on_worker(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    def fresh_listing(self) -> "Listing":
        """For another thread: a look that has every decision made until now."""
        return self._worker.submit(self.triage.look, self.view).result()

    async def keep_checking_health(self) -> None:
        while True:
            shown = self.health, self.message, int(time.time() // 30)
            try:
                self.health = await asyncio.to_thread(self._monitor.check, *self._whereabouts())
            except Exception as error:
                self.health = replace(self.health, warnings=[self.explain(error)])
            if self._watch_counter and (news := self._watch_counter.alarm()):
                self.say("Urgent: " + "; ".join(f"{count} new for {query}" for query, count in news.items()) + " (w)")
                self.on_alarm()
            if shown[:2] != (self.health, self.message):
                self.on_change()
            await asyncio.sleep(_HEALTH_SECONDS)
            if shown[1:] != (self.message, int(time.time() // 30)):
                self.on_change()

    async def keep_looking(self) -> None:
        while True:
            self._wanted.clear()
            began, view = time.monotonic(), self.view
            try:
                if (listing := await self.on_worker(self._look)) and listing.view == self.view:
                    self.problem = ""
                    self._show(listing)
                    self._settle(view)
                    await self._check_watches(listing)
                    await self.on_worker(return_free_memory)
            except FilterError as error:  # one that an earlier version accepted and saved
                self.say(f"The filter {self.view.filter} was cleared. {error}")
                self.change(filter="")
            except Exception as error:
                self._looked_at = None, None
                await self.recover(error)
                self._settle(view)
            rest = min(2, max(_HEALTH_SECONDS * 0.8, _REST * (time.monotonic() - began)))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), rest)

    def _settle(self, view: View) -> None:
        if view == self.view:
            self._settled.set()
        self.on_change()

    def _look(self) -> "Listing | None":
        view = self.view
        stamp = self.triage.stamp(view)
        # What the models have learnt can wait for a pause in the keys, which a look would slow.
        typing = time.monotonic() - self.key_at < _PAUSE_SECONDS
        if self._settled.is_set() and stamp[0] == self._looked_at[0] and (typing or stamp == self._looked_at):
            return None
        self._looked_at = stamp
        listing = self.triage.look(view)
        listing.prepare([story.number for story in self.on_screen], self.rows)
        self.period = listing.snapshot.corpus.period
        if (version := listing.ledger.version) != self._ledger_version:
            self._ledger_version, self.disputes = version, int(listing.matching("is:disputed").sum())
        return listing

    def _show(self, listing: "Listing") -> None:
        from engine.triage.reading_list import ReadingList

        earlier = self.list
        self.looks += 1
        same_list = earlier and replace(earlier.listing.view, bucket=self.view.bucket, zone=self.view.zone) == self.view
        if earlier and same_list and earlier.listing.snapshot.epoch == listing.snapshot.epoch:
            earlier.update(listing, self.rows)
            return
        returning = earlier is None or same_list  # to the workspace, or to a snapshot that was rebuilt
        self.list = ReadingList(listing)
        epoch, passed = self._place.get("passed", (None, None))
        place = listing.story_of(self._place.get("post") if returning else self._stay_on)
        if place is not None and listing.ledger.standing(place).verdict == "dismiss" and self.view.queue == "all":
            place = None  # it has sunk to the very end, which is nobody's place
        self.list.come_back(place, passed if returning and epoch == listing.snapshot.epoch else None)

    async def _check_watches(self, listing: "Listing") -> None:
        from engine.triage.watches import WatchCounter

        watch_counter = self._watch_counter = self._watch_counter or WatchCounter()
        if self.view.seed and self.workspace.decisions.setting("seed") is None:
            self.workspace.decisions.save_setting("seed", self.view.seed)
        watches = await self.on_worker(
            lambda: watch_counter.check(listing, self.workspace.decisions.watches(self.operator))
        )
        if watches != self.watches:
            self.watches = watches
            self.on_change()

    async def recover(self, error: Exception) -> None:
        """Keep the last good list on screen. Whatever is not plain may be damage, so the engine is asked to check."""
        from engine.snapshot.tables import DamagedSnapshot

        problem, known = self.explain(error), isinstance(error, WatchfloorError)
        if problem != self.problem and (isinstance(error, DamagedSnapshot) or not known):
            with suppress(WatchfloorError):
                await asyncio.to_thread(self.workspace.coordination.ask, "repair")
        self.problem = problem

    def _whereabouts(self) -> tuple[Presence, dict[str, Any]]:
        story, rows = self.story, [story.row for story in self.on_screen]
        post_id = story.post.id if story else None
        if self.list:
            passed = self.list.passed.tolist() if self.list.cursor <= _MOST_REMEMBERED else None
            self._place = {"post": None if self.list.following else post_id, "screen": rows}
            self._place["passed"] = self.list.listing.snapshot.epoch, passed
        seed = self.list.listing.view.seed if self.list else ""  # by now it is known to parse
        return Presence(self._console, self.operator, seed, post_id, rows), self._place | {"view": asdict(self.view)}

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        self._monitor.leave(*self._whereabouts())
