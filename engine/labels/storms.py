"""Finding the names of storms in a stream. From one post alone, the tagger often takes such a name for a place."""

import re
from collections import Counter
from collections.abc import Iterable

from engine.labels.spans import Span

_NAMED = re.compile(
    r"\b(?:hurricane|typhoon|cyclone|storm|hurac[aá]n|tormenta|ouragan|cicl[oó]ne?|bagyong) ?#?([^\W\d]{3,})"
)
_FEWEST_USES = 3
_LEAST_SHARE = 0.1


def storm_names(texts: Iterable[str]) -> frozenset[str]:
    """Words that follow "hurricane" or the like in a good share of their uses."""
    stream = "\n".join(texts).casefold()
    named = Counter(_NAMED.findall(stream)).most_common(20)
    return frozenset(name for name, uses in named if uses >= max(_FEWEST_USES, _LEAST_SHARE * stream.count(name)))


def with_storms(text: str, spans: list[Span], names: frozenset[str]) -> list[Span]:
    """The spans, with each place that is really a storm's name relabelled as a danger."""
    return [
        span._replace(label="danger")
        if span.label == "place" and text[span.start : span.end].casefold() in names
        else span
        for span in spans
    ]
