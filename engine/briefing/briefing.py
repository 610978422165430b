"""The briefing: one row for each development, with what is specific, new and undecided first."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from engine.briefing.choosing import Candidates
from engine.briefing.facts import shipped_head
from engine.clock import HOUR
from engine.corpus.columns import best_first, mask_of
from engine.corpus.corpus import DELETED, HAS_POSITION, REPOST
from engine.snapshot.developments import ALONE
from engine.snapshot.snapshot import Snapshot

CANDIDATES, MOST_SAID = 2000, 1000
# A weight is multiplied by these. The order goes by its square, so one half is already a long way down.
SUPERSEDED, ALREADY_TOLD, OLDEST, NOT_YET_ENCODED = 0.4, 0.05, 0.85, 0.9
HALF_LIFE = 6 * HOUR


@dataclass(frozen=True)
class Groups:
    """What the briefing takes from a snapshot, whatever the seed."""

    snapshot: Snapshot

    @cached_property
    def facts(self) -> np.ndarray:
        """For each text, how likely it is to state a fact."""
        facts = shipped_head().estimates(self.snapshot.corpus).astype(np.float32)
        if table := self.snapshot.developments:
            facts *= NOT_YET_ENCODED
            facts[table.texts] = table.facts
        return facts

    @cached_property
    def development(self) -> np.ndarray:
        """For each story, a number that the stories of one development share. It is one of theirs."""
        corpus, table = self.snapshot.corpus, self.snapshot.developments
        numbers = np.arange(corpus.story_count, dtype=np.int32)
        if table:
            leader = np.full(corpus.text_count, ALONE, np.int32)
            leader[table.texts] = table.leaders
            leader = leader[corpus.story_text]
            # A position or a form's address may differ where the words do not.
            is_placed = corpus.posts_with_details(np.arange(len(corpus.columns["details_row"])))
            leader[corpus.stories_of(is_placed | (corpus.post_flags & HAS_POSITION > 0))] = ALONE
            grouped, first = np.flatnonzero(leader != ALONE), np.full(corpus.text_count, corpus.story_count, np.int32)
            np.minimum.at(first, leader[grouped], numbers[grouped])
            numbers[grouped] = first[leader[grouped]]
        return numbers

    @cached_property
    def stating(self) -> np.ndarray:
        """For each story, how well it would speak for its development. An original beats a repost or a deleted post."""
        corpus = self.snapshot.corpus
        has_original = corpus.stories_of(corpus.post_flags & (REPOST | DELETED) == 0)
        reach = np.log1p(corpus.copies, dtype=np.float32)
        return self.facts[corpus.story_text] + np.float32(0.02) * has_original + np.float32(0.005) * reach

    @cached_property
    def freshness(self) -> np.ndarray:
        """For each story, by when its development was first seen. Reposting old news does not make it new."""
        corpus = self.snapshot.corpus
        newest, times = corpus.times.newest or 0, corpus.times.believed
        ages = np.zeros(corpus.story_count, np.int64)
        np.maximum.at(ages, self.development[corpus.post_story], np.where(times > 0, newest - times.clip(0), 0))
        return (OLDEST + (1 - OLDEST) * np.exp2(ages.astype(np.float32) / -HALF_LIFE))[self.development]


def relevance_weights(log_odds: np.ndarray) -> np.ndarray:
    """From 0 to 1, and nearly 1 for anything plainly about the seed: matching it better tells the reader no more."""
    return expit((log_odds.astype(np.float32) + 3) / 1.5)


@dataclass(frozen=True)
class Briefing:
    groups: Groups
    relevant: np.ndarray
    """For each text, from 0 to 1."""
    with_counts: np.ndarray
    """The texts that report a count of people or homes."""
    superseded: np.ndarray
    """Those of them whose counts have all been overtaken or corrected."""
    listed: np.ndarray
    """A mask of the stories to put in rows."""
    verdicts: np.ndarray
    """For each story, 0 if it is unread, and otherwise a small number for its verdict."""
    earlier: np.ndarray | None = None
    """A mask of the posts that the reader is taken to know already."""
    marked: Collection[int] = ()
    """Stories that carry a note or a state. Each leads its row if it can, so that the mark stays in sight."""
    changed: Collection[int] = ()
    """Stories that have changed since a verdict. Each has a row of its own."""
    false: Collection[int] = ()

    def members(self, story: int, verdicts: np.ndarray) -> np.ndarray:
        """The stories in a story's row, itself first. Only those with one verdict share a row, so none is overruled."""
        development = self.groups.development
        others = np.flatnonzero(development == development[story])
        others = others[self.listed[others] & (verdicts[others] == verdicts[story]) & (others != story)]
        others = others[~self._is_apart[others] & ~self._is_apart[story]]
        return np.append(story, others[np.argsort(-self.groups.stating[others], kind="stable")])

    @cached_property
    def _is_apart(self) -> np.ndarray:
        return mask_of(list(self.changed), len(self.listed))

    @cached_property
    def rows(self) -> np.ndarray:
        """The story that leads each row. Decided rows come last."""
        corpus, leads, weights = self.groups.snapshot.corpus, self._leads(), self._weights
        leads = leads[np.argsort(-(weights[leads] - 2 * (self.verdicts[leads] > 0)), kind="stable")]
        count = min(CANDIDATES, np.count_nonzero((self.verdicts[leads] == 0) & (weights[leads] > 0)))
        if not count:
            return leads
        best, development = leads[:count], self.groups.development
        texts = corpus.story_text[best]
        posts = np.bincount(development, corpus.copies * self.listed)[development[best]]
        candidates = Candidates(self.groups.snapshot, texts, self._said())
        leads[:count] = best[candidates.ordered(weights[best], posts, np.isin(texts, self.with_counts), self.relevant)]
        return leads

    def _leads(self) -> np.ndarray:
        development, stories = self.groups.development, np.flatnonzero(self.listed)
        shares_a_row = (np.bincount(development[stories], minlength=len(development)) > 1)[development[stories]]
        shares_a_row &= ~self._is_apart[stories]
        sharing = stories[shares_a_row]
        merit = self.groups.stating[sharing] + np.isin(sharing, list(self.marked))
        sharing = sharing[np.argsort(-merit, kind="stable")]
        first = np.unique(development[sharing].astype(np.int64) << 8 | self.verdicts[sharing], return_index=True)[1]
        return np.concatenate([stories[~shares_a_row], sharing[first]]).astype(np.int32)

    @cached_property
    def _told(self) -> np.ndarray:
        """A mask of the stories that are decided, false, or were there before."""
        corpus = self.groups.snapshot.corpus
        told = (self.verdicts > 0) | mask_of(list(self.false), corpus.story_count)
        return told if self.earlier is None else told | corpus.stories_of(self.earlier)

    @cached_property
    def _weights(self) -> np.ndarray:
        groups, corpus = self.groups, self.groups.snapshot.corpus
        weights = groups.facts * self.relevant
        weights[self.superseded] *= SUPERSEDED
        weights = weights[corpus.story_text] * groups.freshness
        weights[mask_of(groups.development[self._told], corpus.story_count)[groups.development]] *= ALREADY_TOLD
        return weights

    def _said(self) -> np.ndarray:
        told = np.flatnonzero(self._told)
        texts = self.groups.snapshot.corpus.story_text[told]
        worth = self.groups.facts[texts] * self.relevant[texts] + (self.verdicts[told] > 0)
        return texts[best_first(worth, MOST_SAID)]
