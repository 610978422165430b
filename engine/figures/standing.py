"""Which of the counts reported for one thing stands, and the counts that stood before it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from engine.clock import HOUR

# Support halves when both this long and this many reports have passed, so one rule serves a trickle and a torrent.
_HALF_LIFE_SECONDS, _HALF_LIFE_REPORTS = HOUR, 8
_WELL_ATTESTED, _VERY_WELL_ATTESTED = 3, 8
_SMALL_RISE = 1.2
_RIVAL_SHARE = 0.4
_TALK_SECONDS, _TALK_REPORTS = 4 * HOUR, 16
_LEAP, _WILD_RATIO = 1.5, 6
_SMALL_COUNT = 10
_RECOVERY = 0.9
"""A count that comes back to this share of what it was had never really fallen."""
_WEIGHTS = {"feared": 0.4, "about": 0.7, "revised": 3.0}


class Report(NamedTuple):
    """One source's first mention of a count."""

    time: int
    value: float
    qualifier: str
    phrase: int
    """The same for copies of one headline."""
    copies: int


class Outcome(NamedTuple):
    history: list[tuple[float, int]]
    """Each count that stood, and from when. The last stands now."""
    rivals: list[float]
    """Counts that several sources give against it."""
    replaced: set[float]


def settle(reports: Iterable[Report], *, may_fall: bool) -> Outcome:
    """`reports` are oldest first. `may_fall` is for a count, such as of the missing, that falls in the normal way."""
    contest = _Contest(may_fall)
    for report in reports:
        contest.hear(report)
    return contest.outcome()


class _Contest:
    def __init__(self, may_fall: bool) -> None:
        self._may_fall = may_fall
        self._history: list[tuple[float, int]] = []
        self._sources: dict[float, int] = defaultdict(int)
        self._fresh: dict[float, int] = defaultdict(int)
        """Sources since the standing count took over."""
        self._support: dict[float, tuple[float, float]] = {}
        """Each count's support, and the reading of `_half_lives` when it had that much."""
        self._first: dict[float, int] = {}
        self._phrases: dict[int, int] = {}
        self._times: list[int] = []
        self._worded: dict[float, list[int]] = defaultdict(list)
        """For each count, the reports that put it in new words."""
        self._withdrawn: set[float] = set()
        self._refuted: set[float] = set()
        """The withdrawn counts that no amount of repeating brings back."""
        self._revised: set[float] = set()
        self._corrected_to = 0.0
        self._heard, self._time, self._half_lives = 0, 0, 0.0

    def _support_for(self, value: float) -> float:
        support, then = self._support.get(value, (0.0, self._half_lives))
        return float(support * 0.5 ** (self._half_lives - then))

    def hear(self, report: Report) -> None:
        time, value, qualifier, phrase, copies = report
        self._half_lives += min(1 / _HALF_LIFE_REPORTS, (time - self._time) / _HALF_LIFE_SECONDS)
        self._time, self._heard = time, self._heard + 1
        self._first.setdefault(value, self._heard)
        self._sources[value] += 1
        standing = self._history[-1][0] if self._history else None
        self._times.append(time)
        if qualifier == "revised":
            self._revised.add(value)
        if standing is not None and (_is_rounding(report, standing) or self._is_refuted(report, standing)):
            return
        if (first_said := self._phrases.setdefault(phrase, self._heard)) == self._heard:
            self._worded[value].append(self._heard)
        weight = _WEIGHTS.get(qualifier, 1.0)
        if standing is not None and first_said < self._first[standing] and self._sources[standing] >= _WELL_ATTESTED:
            is_old = value < standing or value in self._withdrawn or self._may_fall
            if is_old:  # a headline that is still going round
                return
        # A correction often has one source, which others pass on.
        self._fresh[value] += 1 + (qualifier == "revised" and copies >= _WELL_ATTESTED)
        self._support[value] = self._support_for(value) + weight, self._half_lives
        if standing is None:
            self._history.append((value, time))
        elif value != standing:
            share, sources = self._needed(report, standing)
            is_fall = value < standing and not self._may_fall and qualifier != "revised"
            if self._fresh[value] < sources or self._support_for(value) < share * self._support_for(standing):
                return
            if not is_fall or self._has_the_talk(value, standing):
                self._take_over(report, standing)

    def _is_refuted(self, report: Report, standing: float) -> bool:
        """Whether it repeats or rounds a count that was corrected."""
        value = report.value
        if not self._refuted or value <= standing + 2:  # one or two of the injured may well have died since
            return False
        if value in self._refuted:
            return report.qualifier != "revised"
        is_rounded = value % 10 == 0 and report.qualifier != "revised"
        if is_rounded and any(abs(value / old - 1) <= 0.1 for old in self._refuted):
            self._withdrawn.add(value)
            return True
        return False

    def _is_in_a_firm_run(self, standing: float) -> bool:
        """A toll that climbs by the hour has few sources for each count, but many for its rough size."""
        near = (value for value, _ in self._history[-8:] if standing / _SMALL_RISE <= value <= standing)
        return sum(self._sources[value] for value in set(near)) >= _WELL_ATTESTED

    def _has_the_talk(self, value: float, standing: float) -> bool:
        """Whether people now put this count in new words, and hardly the standing one.

        That tells a correction from yesterday's lower toll, which comes in bursts of one headline.
        """
        lately = min(bisect_left(self._times, self._time - _TALK_SECONDS), self._heard - _TALK_REPORTS)
        since = max(self._first[value], self._first[standing], lately)
        ours, theirs = (len(self._worded[v]) - bisect_left(self._worded[v], since) for v in (value, standing))
        wordings = len(self._worded[standing])
        is_one_headline = wordings == 1 and self._fresh[value] >= self._sources[standing]
        return ours > 1.5 * theirs and (ours >= min(4, 2 + wordings // 3) or is_one_headline and ours > 0)

    def _needed(self, report: Report, standing: float) -> tuple[float, int]:
        """The share of the standing count's support, and the sources, that this count needs to replace it."""
        value, is_firm = report.value, self._sources[standing] >= _WELL_ATTESTED
        if report.qualifier == "revised" and value not in self._withdrawn:
            return 0.2, 1 + is_firm
        # So great a fall is more often another incident in the same place.
        is_run = self._is_in_a_firm_run(standing)
        if value in self._withdrawn or (is_run and not self._may_fall and value * _WILD_RATIO < standing):
            return 3.0, 2 * _WELL_ATTESTED
        if self._first[value] < self._first[standing] and (value < standing or self._may_fall):  # old news, mostly
            return (2.0, _WELL_ATTESTED) if is_firm else (1.5, 2 + (self._sources[standing] > 1))
        if value > standing or self._may_fall:
            is_small = max(value / standing, standing / value) <= _SMALL_RISE
            # Two sources that both report a leap back each other, even if their counts differ.
            leaps = sum(count for other, count in self._fresh.items() if other > _LEAP * standing)
            is_lone_leap = is_run and standing >= _SMALL_COUNT and value > _LEAP * standing and leaps == 1
            is_wild = is_lone_leap or (value > _WILD_RATIO * standing and self._heard > 2 and leaps < _WELL_ATTESTED)
            return (
                (0.25, 1 + (self._sources[standing] >= _VERY_WELL_ATTESTED))
                if is_small
                else (0.35, 1 + (is_firm or is_wild))
            )
        return (0.4, 2 + (self._sources[standing] >= _VERY_WELL_ATTESTED)) if is_firm else (1.0, 2)

    def _take_over(self, report: Report, standing: float) -> None:
        value, history = report.value, self._history
        is_return = len(history) > 1 and history[-2][0] == value and report.qualifier != "revised"
        if is_return and self._sources[standing] < self._sources[value]:  # the other count was a passing error
            history.pop()
        else:
            history.append((value, report.time))
            if value < standing and not self._may_fall:
                self._withdraw_above(value, standing)
            elif self._refuted:  # a toll that has climbed most of the way back may truly reach an old count
                reach = value + (value - self._corrected_to) / 2
                self._refuted = {other for other in self._refuted if other > reach}
        self._withdrawn.discard(value)
        self._refuted.discard(value)
        self._support = {value: self._support[value]}
        self._fresh = defaultdict(int, {value: self._fresh[value]})

    def _withdraw_above(self, value: float, standing: float) -> None:
        is_stated, is_steep = value in self._revised, value * _LEAP < standing
        is_old_toll = self._first[value] < self._first[standing] and not is_steep
        if is_stated or (self._sources[standing] >= _WELL_ATTESTED and not is_old_toll):
            higher = {other for other in self._first if other > value}
            self._withdrawn |= higher
            self._corrected_to = value
            if is_stated or (is_steep and len(self._worded[value]) >= _WELL_ATTESTED):
                self._refuted |= higher

    def _course(self) -> list[tuple[float, int]]:
        """The history without the stray claims and old tolls that only later reports showed up."""
        course: list[tuple[float, int]] = []
        for value, since in self._history:
            while len(course) > 1 and course[-1][0] > value >= course[-2][0] and self._sources[course[-1][0]] == 1:
                if self._may_fall or value in self._revised:
                    break
                course.pop()
            if not self._may_fall:
                course = self._without_dip(course, value)
            if not course or course[-1][0] != value:
                course.append((value, since))
        return course

    def _without_dip(self, course: list[tuple[float, int]], value: float) -> list[tuple[float, int]]:
        """Drops the lower counts since the last that `value` recovers to, unless one was a stated correction."""
        for at in range(len(course) - 1, 0, -1):
            if course[at][0] >= value or course[at][0] in self._revised:
                break
            is_back = at == len(course) - 1 and at > 1 and course[at - 2][0] == value
            if course[at - 1][0] > course[at][0] and (is_back or value >= _RECOVERY * course[at - 1][0]):
                return self._without_dip(course[:at], value)
        return course

    def outcome(self) -> Outcome:
        standing = self._history[-1][0]
        stood = {value for value, _ in self._history}
        overtaken = 0 if self._may_fall else max((value for value in stood if value < standing), default=0)

        def is_old(value: float) -> bool:
            is_earlier = self._first[value] < self._first[standing] or value < overtaken
            return value in self._withdrawn or value in stood or (is_earlier and (value < standing or self._may_fall))

        least = _RIVAL_SHARE * self._support_for(standing)
        sources = min(2, self._sources[standing])
        rivals = [v for v, n in self._fresh.items() if n >= sources and not is_old(v) and self._support_for(v) >= least]
        replaced = {value for value in self._first if is_old(value) or self._first[value] < self._first[standing]}
        return Outcome(self._course(), sorted(rivals, key=self._support_for)[::-1][:2], replaced - {standing, *rivals})


def _is_rounding(report: Report, standing: float) -> bool:
    """Whether it agrees with the standing count, as "over 200" and "nearly 240" do with 233."""
    if report.value == standing or report.value % 10:
        return False
    if 100 <= report.value < standing < report.value + 10:
        return True
    if report.qualifier == "at least" or (not report.qualifier and not report.value % 100):
        return standing / 2 < report.value < standing
    return report.qualifier == "about" and abs(report.value / standing - 1) < 0.05
