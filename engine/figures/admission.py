"""Which counts in less relevant texts are the event's all the same.

Without the encoder, a seed in one language says little about posts in another, and those may have the latest toll.
"""

import re
from collections import Counter, defaultdict

import numpy as np

from engine.corpus.columns import spread_sample
from engine.figures.places import CountPlaces
from engine.figures.series import cells_around, cells_of
from engine.snapshot.snapshot import Snapshot

_HASHTAG = re.compile(r"#\w+")
_OWN_PLACE_SHARE, _OWN_HASHTAG_SHARE, _FEWEST_USES = 0.25, 0.1, 2
_ECHO_SHARE = 0.4
_SMALLEST_TELLING = 10
"""Unrelated incidents often share a smaller count by chance."""
_MOST_SAMPLED = 500


def admitted(
    snapshot: Snapshot, known: CountPlaces, relevant: np.ndarray, others: np.ndarray, time: np.ndarray
) -> np.ndarray:
    """Those of `others` that continue a relevant series and are tied to the event by a place, hashtag or exact count.

    `relevant` and `others` are rows of the count columns, and `time` has a value for every row.
    """
    corpus = snapshot.corpus
    text, value = corpus.columns["count_text"], corpus.columns["count_range"][:, 1]
    measure = corpus.columns["count_codes"][:, 0].astype(np.int64)
    cells = cells_of(measure, value, time)
    continues = np.isin(cells[others], cells_around(cells[relevant]))
    if not continues.any():
        return others[:0]
    figure = measure << 32 | value.astype(np.int64)
    is_telling = (value[others] >= _SMALLEST_TELLING) & (value[others] % 1 == 0)
    echoes = continues & is_telling & np.isin(figure[others], figure[relevant])

    our_places, their_places = known.of(snapshot, relevant), known.of(snapshot, others)
    keys = [{name.key for name in place} for place in known.places]
    named = Counter(key for number in our_places.tolist() for key in keys[number])
    enough = max(_FEWEST_USES, _OWN_PLACE_SHARE * np.count_nonzero(our_places))
    own = {key for key, uses in named.items() if uses >= enough}
    # Another language has its own name for the place, which shows by having several of the event's very counts.
    uses = Counter(key for number in their_places.tolist() for key in keys[number])
    echoed = defaultdict(list)
    for number, same in zip(their_places[echoes].tolist(), figure[others[echoes]].tolist(), strict=True):
        for key in keys[number]:
            echoed[key].append(same)
    own |= {key for key, same in echoed.items() if len(set(same)) > 1 and len(same) >= _ECHO_SHARE * uses[key]}
    is_tied = np.array([not own.isdisjoint(names) for names in keys])[their_places] | echoes & (their_places == 0)

    def hashtags(of: int) -> set[str]:
        return set(_HASHTAG.findall(corpus.normalised_text(of)))

    sample = spread_sample(np.unique(text[relevant]), _MOST_SAMPLED).tolist()
    tagged = Counter(tag for one in sample for tag in hashtags(one))
    if tags := {tag for tag, uses in tagged.items() if uses >= max(_FEWEST_USES, _OWN_HASHTAG_SHARE * len(sample))}:
        unplaced = np.flatnonzero(continues & ~is_tied & (their_places == 0))
        is_tied[unplaced] = [not tags.isdisjoint(hashtags(one)) for one in text[others[unplaced]].tolist()]
    # A text that gives the event's toll gives its other counts too, such as the injured.
    is_taken = continues & is_tied
    placed_text = text[others].astype(np.int64) << 32 | their_places
    return others[np.isin(placed_text, placed_text[is_taken])]
