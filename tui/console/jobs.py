"""Running what a key asks for, so that a failure is a message and long work does not block the keys."""

from asyncio import Task, create_task
from collections.abc import Callable
from inspect import isawaitable

from tui.console.session import Session


class Jobs:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.running: dict[Task[None], str] = {}
        """Each long job, with what the foot of the screen says until it ends."""

    async def attempt(self, work: Callable[[], object]) -> None:
        """Run `work` and wait for it. Any error is shown as a message, and the console goes on."""
        try:
            if isawaitable(outcome := work()):
                await outcome
        except Exception as error:
            self._session.say(self._session.faults.explain(error))

    def start(self, doing: str, work: Callable[[], object]) -> Task[None]:
        """Start long work that the keys need not wait for."""

        async def run() -> None:
            await self.attempt(work)
            del self.running[task]
            self._session.on_change()

        task = create_task(run())
        self.running[task] = doing
        return task
