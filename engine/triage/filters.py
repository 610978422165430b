"""The filter line: plain text, and `name:value` terms. A post must meet them all, and `!` turns one round."""

import re
import time
from typing import NamedTuple

import numpy as np

from engine.clock import DAY, parse_moment, zone_named
from engine.corpus.columns import mask_of
from engine.corpus.corpus import NO_TIME
from engine.corpus.indexer import author_key
from engine.errors import WatchfloorError
from engine.labels.spans import LABELS
from engine.relevance.match import find_seed
from engine.relevance.seed import Seed
from engine.triage.entities import Entities
from engine.triage.ledger import Ledger
from engine.triage.survey import Survey
from engine.triage.view import STATES, URGENT, VERDICTS
from engine.urgency.kinds import KINDS

_CHOICES = {
    "label": LABELS,
    "type": KINDS,
    "state": STATES,
    "is": ("urgent", "relevant", "unsure", "seeded", "unseeded", "unread", "disputed", *VERDICTS),
}
_NAMES = (*_CHOICES, *LABELS, "since", "until", "seed", "topic", "urgency", "from", "by")
_TERM = re.compile(rf'(!?)(?:({"|".join(_NAMES)}):(?=\S))?(?:"((?:[^"]|"")*)"|(\S+))', re.IGNORECASE)
_SPACED_CHOICE = re.compile("|".join(rf"\b{name}: (?:{'|'.join(values)})\b" for name, values in _CHOICES.items()))
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")
# Log-odds between which the ranker is in doubt, and so where a verdict teaches it most.
_UNSURE = (-3.5, -0.5)


class Term(NamedTuple):
    negated: bool
    name: str
    """Empty for plain text."""
    value: str


def term(name: str, value: str) -> str:
    """A term as it would be typed."""
    return f"{name}:{value}" if re.fullmatch(r'[^\s"]+', value) else '{}:"{}"'.format(name, value.replace('"', '""'))


def parse_filter(text: str) -> list[Term]:
    terms: list[Term] = []
    follows_word = False
    for negated, name, quoted, bare in _TERM.findall(_SPACED_CHOICE.sub(lambda typed: typed[0].replace(" ", ""), text)):
        name, value, is_word = name.lower(), quoted.replace('""', '"') or bare, not (negated or name or quoted)
        if name in _CHOICES and (value := value.lower()) not in _CHOICES[name]:
            raise WatchfloorError(f"After {name}: write one of {', '.join(_CHOICES[name])}.")
        if name == "urgency" and not (value.isascii() and value.isdigit()):
            raise WatchfloorError("After urgency: write the least score, from 0 to 100.")
        if name in ("since", "until"):
            parse_moment(value, time.time())
        if name == "seed":
            Seed.parse(value)
        if is_word and follows_word:  # words in a row are one phrase
            value = f"{terms.pop().value} {value}"
        terms.append(Term(bool(negated), name, value))
        follows_word = is_word
    return terms


class Sieve:
    """Applies filters to one survey."""

    def __init__(self, survey: Survey, entities: Entities, ledger: Ledger, zone: str) -> None:
        self._survey, self._entities, self._ledger = survey, entities, ledger
        self._corpus, self._zone = survey.snapshot.corpus, zone_named(zone)

    def stories(self, text: str) -> np.ndarray:
        """Which stories have a post that meets every term."""
        corpus = self._corpus
        texts, posts = np.ones(corpus.text_count, bool), None
        terms = parse_filter(text)
        since = max((self._moment(t.value) for t in terms if t.name == "since" and not t.negated), default=None)
        for negated, name, value in terms:
            if name in ("since", "until", "from"):
                posts = (self._posts(name, value, since) ^ negated) & (True if posts is None else posts)
            else:
                texts &= self._texts(name, value) ^ negated
        if posts is not None:
            texts &= mask_of(corpus.post_text[posts], corpus.text_count)
        return corpus.stories_of(texts) & (corpus.copies > 0)

    def _moment(self, value: str) -> int:
        return parse_moment(value, self._survey.search.newest or time.time(), self._zone)

    def _posts(self, name: str, value: str, since: int | None) -> np.ndarray:
        corpus = self._corpus
        if name == "from":
            return corpus.post_author == author_key(value.lstrip("@"))
        moment = self._moment(value)
        if name == "since":
            return corpus.post_time >= moment
        if since is not None and moment <= since and _TIME_OF_DAY.fullmatch(value):
            moment += DAY  # at 14:00, "13:00 to 15:00" does not end yesterday
        return (corpus.post_time < moment) & (corpus.post_time != NO_TIME)

    def _texts(self, name: str, value: str) -> np.ndarray:
        corpus, survey = self._corpus, self._survey
        encodings = survey.snapshot.encodings
        match name, value:
            case "", _:
                return corpus.containing(value)
            case "seed", _:
                return find_seed(corpus, Seed.parse(value)).full
            case "topic", _:  # any two of its words
                terms = [term for word in value.split() if (term := corpus.vocabulary.term_of(word)) is not None]
                return (
                    sum(
                        (corpus.holding(corpus.vocabulary.words_of([t])) for t in terms),
                        np.zeros(corpus.text_count, int),
                    )
                    >= 2
                )
            case "label", _:
                return self._entities.texts_with(value)
            case "type", _:
                typed = encodings.texts[encodings.kinds == KINDS.index(value)] if encodings else []
                return mask_of(typed, corpus.text_count)
            case ("urgency", _) | ("is", "urgent"):
                return survey.urgency >= (URGENT if name == "is" else float(value))
            case "is", "relevant":
                return survey.ranking.log_odds >= 0
            case "is", "unsure":
                return (survey.ranking.log_odds > _UNSURE[0]) & (survey.ranking.log_odds < _UNSURE[1])
            case "is", "seeded" | "unseeded":
                return survey.search.match.full ^ (value == "unseeded")
            case ("is", "disputed") | ("state" | "by", _):
                return self._by_standing(name, value)[corpus.text_story]
            case "is", _:
                verdict = None if value == "unread" else value
                return self._ledger.with_verdict(verdict, corpus.text_count)[corpus.text_story]
        return self._entities.texts_with(name, value)

    def _by_standing(self, name: str, value: str) -> np.ndarray:
        stories = np.full(self._corpus.text_count, (name, value) == ("state", "unverified"))
        for story, standing in self._ledger.standings().items():
            if story < len(stories):
                operator = (standing.operator or "").lower()
                found = {"state": standing.state == value, "by": operator == value.lower(), "is": standing.disputed}
                stories[story] = bool(found[name])
        return stories
