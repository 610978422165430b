"""One operator's triage: from the workspace and what they chose to look at, to the list that they read."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from engine.clock import zone_named
from engine.corpus.corpus import REPOST
from engine.corpus.indexer import author_key
from engine.drift.neighbours import Drift
from engine.drift.timeline import Timeline
from engine.errors import WatchfloorError
from engine.labels.labeller import Labeller
from engine.labels.lexicon import Lexicon, shipped_lexicon
from engine.post import Post
from engine.relevance.seed import Seed
from engine.snapshot.snapshot import Snapshot, SnapshotFolder
from engine.triage.entities import Entities
from engine.triage.filter_syntax import parse_filter
from engine.triage.filters import Filter
from engine.triage.ledger import Ledger
from engine.triage.stories import Story, describe, reasons
from engine.triage.survey import Search, Survey
from engine.triage.view import View
from engine.workspace.posts import PostStore
from engine.workspace.workspace import Workspace


def _seed_of(view: View) -> Seed:
    return Seed.parse(view.seed) if view.seed else Seed("", (), ())


@dataclass(frozen=True)
class Listing:
    """All that one look at the workspace found. It never changes, so a screen can hold it while the next is made."""

    view: View
    survey: Survey
    labeller: Labeller
    ledger: Ledger
    store: PostStore
    _described: dict[int, Story | None] = field(default_factory=dict)

    @property
    def snapshot(self) -> Snapshot:
        return self.survey.snapshot

    @cached_property
    def entities(self) -> Entities:
        return Entities(self.snapshot, self.store, self.labeller)

    def matching(self, terms: str) -> np.ndarray:
        return Filter(self.survey, self.entities, self.ledger, self.view.zone).stories(terms)

    @cached_property
    def chosen(self) -> np.ndarray:
        """Which stories pass the filter and are in the queue."""
        terms = self.view.filter if self.view.queue == "all" else f"is:{self.view.queue} {self.view.filter}"
        return self.matching(terms) if terms else self.snapshot.corpus.copies > 0

    @cached_property
    def order(self) -> np.ndarray:
        """Best first, and dismissed stories last."""
        standing_at = partial(self.ledger.with_verdict, size=self.snapshot.corpus.story_count)
        order = self.survey.ordered(self.view.order, self.chosen, standing_at("escalate") | standing_at("keep"))
        dismissed = standing_at("dismiss")[order]
        return np.concatenate([order[~dismissed], order[dismissed]])

    @cached_property
    def story_count(self) -> int:
        return int(np.count_nonzero(self.snapshot.corpus.copies))

    def prepare(self, on_screen: list[int], rows: int) -> None:
        """Do now, off the screen's thread, all the work that showing this listing will ask for."""
        survey, top = self.survey, self.order[:rows].tolist()
        _ = (
            survey.story_relevance,
            survey.story_urgency,
            survey.search.shortfall,
            survey.search.newest,
            self.story_count,
        )
        held = [number for number in on_screen if number < self.snapshot.corpus.story_count]
        for story in filter(None, self.stories(list(dict.fromkeys([*top, *held])))[:1]):
            reasons(survey, story.text)

    def stories(self, numbers: list[int]) -> list[Story | None]:
        """None for a story whose posts have gone."""
        if len(self._described) > 5000:
            self._described.clear()
        known = {number: self._described[number] for number in numbers if number in self._described}
        if missing := [number for number in numbers if number not in known]:
            found = describe(self.snapshot, self.store, self.labeller, missing)
            known.update({number: found.get(number) for number in missing})
            self._described.update(known)
        return [known[number] for number in numbers]

    def first_posts(self, numbers: np.ndarray) -> dict[int, Post]:
        """One post of each story that still has any, which is what a verdict is recorded against."""
        corpus = self.snapshot.corpus
        posts = np.full(corpus.story_count, corpus.post_count, np.int32)
        np.minimum.at(posts, corpus.post_story, np.arange(corpus.post_count, dtype=np.int32))
        numbers = numbers[posts[numbers] < corpus.post_count]
        rows = corpus.post_row[posts[numbers]].tolist()
        stored = self.store.at(rows)
        return {number: stored[row] for number, row in zip(numbers.tolist(), rows, strict=True) if row in stored}

    def written_by_others(self) -> np.ndarray:
        """Where the filter names accounts, the stories that it lists although someone else wrote them too."""
        corpus, terms = self.snapshot.corpus, [term for group in parse_filter(self.view.filter) for term in group]
        named = [author_key(term.value.lstrip("@")) for term in terms if term.name == "from" and not term.negated]
        others = ~np.isin(corpus.post_author, named) & (corpus.post_flags & REPOST == 0)
        return corpus.stories_of(others & bool(named))

    def story_of(self, post_id: str | None) -> int | None:
        corpus = self.snapshot.corpus
        posts = corpus.posts_at(np.array(list(self.store.with_ids([post_id or ""])), int))
        return int(corpus.post_story[posts[0]]) if len(posts) and posts[0] >= 0 else None


class Triage:
    """Keeps what it can from one look to the next. One thread at a time may look."""

    def __init__(self, workspace: Workspace, operator: str) -> None:
        self.workspace = workspace
        self.ledger = Ledger(workspace, operator)
        self.lexicon = shipped_lexicon()
        self.lexicon_problem = ""
        self._folder = SnapshotFolder(workspace.snapshot)
        self._survey: Survey | None = None
        self._labeller: tuple[object, Labeller] | None = None
        self._drift: tuple[object, Drift] | None = None

    def stamp(self, view: View) -> tuple[object, object]:
        """Cheap, and different whenever another look would find something: news of posts and people, and learning."""
        workspace, (index, *learnt) = self.workspace, self._folder.stamps()
        has_phrase = workspace.coordination.has_phrase_vector(_seed_of(view).meaning)
        return (view, index, workspace.decisions.database.stamp(), workspace.lexicon_stamp(), has_phrase), learnt

    def look(self, view: View, snapshot: Snapshot | None = None) -> Listing:
        snapshot = snapshot or self._folder.load()
        self.ledger = self.ledger.for_numbering_of(snapshot)
        self.ledger.sync(snapshot)
        seed, self.ledger.seed = _seed_of(view), view.seed
        search = Search(snapshot, seed, self.workspace.coordination.phrase_vector(seed.meaning))
        last = self._survey
        if last and last.snapshot is snapshot and (last.search.seed, last.search.phrase) == (seed, search.phrase):
            search = last.search
        relevant = self.ledger.feedback(("keep", "escalate"), ("dismiss",))
        escalated = self.ledger.feedback(("escalate",), ("dismiss",))  # a keep must not hush the posts like it
        feedback = view.method, relevant, escalated
        if not (last and last.search is search and (last.method, last.relevant, last.escalated) == feedback):
            last = self._survey = Survey(search, *feedback)
        return Listing(view, last, self._current_labeller(snapshot), self.ledger, self.workspace.posts)

    def drift(self, listing: Listing) -> Drift:
        view, corpus = listing.view, listing.snapshot.corpus
        basis = listing.snapshot.epoch, view.seed, view.bucket, view.zone
        earlier = self._drift[1] if self._drift and self._drift[0] == basis else None
        if earlier is None or earlier.corpus is not corpus:
            timeline = Timeline(corpus.times, view.bucket, zone_named(view.zone))
            earlier = Drift(corpus, listing.survey.search.match, timeline, earlier)
            self._drift = basis, earlier
        return earlier

    def _current_labeller(self, snapshot: Snapshot) -> Labeller:
        basis = self.workspace.lexicon_stamp(), snapshot.label_neighbours
        if self._labeller is None or self._labeller[0] != basis:
            try:
                self.lexicon, self.lexicon_problem = Lexicon.read(self.workspace.lexicon), ""
            except WatchfloorError as error:
                self.lexicon_problem = str(error)  # the last good lexicon stays in use
            self._labeller = basis, Labeller(self.lexicon, snapshot.label_neighbours)
        return self._labeller[1]
