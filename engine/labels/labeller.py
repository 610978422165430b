"""A post's final spans: the tagger's, or the lexicon's until the post is tagged, with the team's overrides applied."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from engine.labels.gazetteer import WELL_KNOWN, find_places, name_key
from engine.labels.lexicon import NONE, Lexicon
from engine.labels.patterns import COUNT, guessed_places, pattern_spans
from engine.labels.spans import Span
from engine.labels.spread import Neighbour
from engine.labels.words import HASHTAG, LINK_OR_MENTION, PUNCTUATION, Phrases, Word, caseless, split

_SHORTEST_HASHTAG_PART = 4
_LONGEST_HASHTAG_PART = 20
_SYMPATHY = ("pray", "rip", "thank", "fuerza", "forza")
_CASUALTY = frozenset({"dead", "killed", "injured", "missing", "wounded", "hurt", "trapped", "displaced", "homeless"})


class Labeller:
    """Labels posts with no model. Build a new one when the lexicon or its neighbours change."""

    def __init__(self, lexicon: Lexicon, neighbours: Iterable[Neighbour] = ()) -> None:
        # Neighbours may be older than the lexicon, so each takes the label that its seed has now.
        near = [
            neighbour._replace(label=label)
            for neighbour in neighbours
            if (label := lexicon.words.get(neighbour.seed)) and neighbour.word not in lexicon.words
            if neighbour.similarity >= lexicon.radius[label]
        ]
        overrides = lexicon.overrides
        labels = {n.word: n.label for n in near} | lexicon.words
        self.word_labels = {word: label for word, label in labels.items() if label != NONE}
        """The seeds, and their neighbours within each label's radius. Words under `none` are left out."""
        self.overridden = {n.word: n.label for n in near if n.seed in overrides} | overrides
        """The team's own entries and their neighbours, `none` included. These override the tagger."""
        self._labels = labels
        self.phrases = Phrases(labels)
        self._overrides = Phrases(self.overridden)

    def spans(self, text: str, tagged: Sequence[Span] | None = None) -> list[Span]:
        """Spans in order, never overlapping. `tagged` is the tagger's answer, or None if it has not read the post."""
        if tagged is not None and not self.overridden:
            return list(tagged)
        words = split(text)
        folded = [caseless(word.text) for word in words]
        spans = self._by_lexicon(text, words, folded) if tagged is None else list(tagged)
        for first, after, label in self._overrides.find(folded):
            spans = _apply_override(spans, Span(words[first].start, words[after - 1].end, label), words)
        return sorted(spans)

    def _by_lexicon(self, text: str, words: list[Word], folded: list[str]) -> list[Span]:
        starts, ends = [word.start for word in words], [word.end for word in words]

        def word_ranges(spans: Iterable[Span]) -> Iterator[tuple[int, int, str]]:
            return ((bisect_right(ends, span.start), bisect_left(starts, span.end), span.label) for span in spans)

        hashtags = ((i, i + 1, self.hashtag_label(folded[i])) for i, word in enumerate(words) if word.kind == HASHTAG)
        taken = [word.kind == LINK_OR_MENTION for word in words]
        spans = []
        # The most reliable sources come first, because the first to claim a word keeps it.
        for first, after, label in (
            *word_ranges(pattern_spans(text)),
            *self._matches_with_counts(folded),
            *(hashtag for hashtag in hashtags if hashtag[2] != NONE),
            *_known_places(words),
            *word_ranges(guessed_places(text)),
        ):
            if first < after and not any(taken[first:after]):
                taken[first:after] = [True] * (after - first)
                if label != NONE:
                    spans.append(Span(starts[first], ends[after - 1], label))
        return spans

    def _matches_with_counts(self, folded: list[str]) -> Iterator[tuple[int, int, str]]:
        """The lexicon's matches, with the counts in "12 people" and "12 injured" as people."""
        for first, after, label in self.phrases.find(folded):
            if label == "people" or folded[first] in _CASUALTY:
                count = first
                while count and COUNT.fullmatch(folded[count - 1]):
                    count -= 1
                yield count, after if label == "people" else first, "people"
            yield first, after, label

    def hashtag_label(self, tag: str) -> str:
        """The label of the longest word that ends or begins a run-together hashtag, such as #yycflood."""
        if not tag.startswith(_SYMPATHY):
            for length in range(min(len(tag) - 2, _LONGEST_HASHTAG_PART), _SHORTEST_HASHTAG_PART - 1, -1):
                for part in (tag[-length:], tag[:length]):
                    if self._labels.get(part) in ("danger", NONE):
                        return self._labels[part]
        return NONE


def _known_places(words: list[Word]) -> Iterator[tuple[int, int, str]]:
    """Countries, states and cities, where a capital, a hashtag or a script without capitals allows a name."""
    for first, after, kind in find_places([name_key(word.text) for word in words]):
        word = words[first]
        if kind in WELL_KNOWN and (word.kind == HASHTAG or not word.text[0].islower()):
            yield first, after, "place"


def _apply_override(spans: list[Span], override: Span, words: list[Word]) -> list[Span]:
    """Insert an override, cutting its words out of any span that disagrees."""
    if any(s.label == override.label and s.start <= override.start and override.end <= s.end for s in spans):
        return spans
    kept = [] if override.label == NONE else [override]
    for span in spans:
        if span.end <= override.start or override.end <= span.start:
            kept.append(span)
            continue
        for start, end in ((span.start, override.start), (override.end, span.end)):
            if left := [word for word in words if start <= word.start and word.end <= end and word.kind != PUNCTUATION]:
                kept.append(Span(left[0].start, left[-1].end, span.label))
    return kept
