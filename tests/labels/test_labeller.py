import subprocess
import sys

import numpy as np
import pytest

from engine.labels.labeller import Labeller
from engine.labels.lexicon import DEFAULT_RADIUS, Lexicon, set_label, shipped_lexicon
from engine.labels.spans import Span
from engine.labels.spread import Neighbour, nearest_seeds, vocabulary


def with_entries(entries, **radius):
    return Lexicon(shipped_lexicon().words | entries, DEFAULT_RADIUS | radius)


def test_the_nearest_seed_wins_whatever_the_order():
    lexicon = Lexicon({"fire": "danger", "gun": "weapon"}, DEFAULT_RADIUS)
    vectors = np.array([[4, 3, 0], [0, 0, 1], [0, 1, 0]])
    found = nearest_seeds(lexicon, np.eye(3)[:2], ["Inferno", "teapot", "fire"], vectors)
    assert found == [Neighbour("inferno", "fire", "danger", 0.8)]


def test_each_label_has_its_own_radius():
    near = [Neighbour("inferno", "fire", "danger", 0.8), Neighbour("musket", "gun", "weapon", 0.8)]
    labels = Labeller(with_entries({}, danger=0.75, weapon=0.85), near).word_labels
    assert labels["inferno"] == "danger" and "musket" not in labels


def test_old_neighbours_follow_their_seed_at_once():
    near = [Neighbour("inferno", "fire", "danger", 0.99), Neighbour("dyke", "deleted seed", "resource", 0.99)]
    labeller = Labeller(with_entries({"fire": "none"}), near)
    assert labeller.overridden == {"fire": "none", "inferno": "none"}
    assert labeller.spans("inferno at the dyke", None) == []


def test_an_operators_word_spreads_through_the_encoder_and_beats_the_tagger(encoder, tmp_path):
    path = tmp_path / "lexicon.txt"
    set_label(path, "bulldozer", "resource")
    lexicon = Lexicon.read(path)
    words = ["bulldozers", "piano"]
    near = nearest_seeds(lexicon, encoder.vectors(list(lexicon.words)), words, encoder.vectors(words))
    assert Labeller(lexicon, near).spans("Bulldozers, piano", [Span(0, 10, "weapon")]) == [Span(0, 10, "resource")]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ({}, [Span(0, 16, "place")]),
        ({"norwest": "place"}, [Span(0, 16, "place")]),
        ({"hospital": "resource"}, [Span(0, 7, "place"), Span(8, 16, "resource")]),
        ({"norwest hospital": "none"}, []),
    ],
)
def test_a_decision_changes_only_the_words_it_names(entries, expected):
    assert Labeller(with_entries(entries)).spans("Norwest Hospital fire", [Span(0, 16, "place")]) == expected


def test_a_deleted_seed_stops_labelling_but_leaves_the_tagger_alone():
    labeller = Labeller(Lexicon({}, DEFAULT_RADIUS))
    assert labeller.spans("fire", None) == []
    assert labeller.spans("fire", [Span(0, 4, "danger")]) == [Span(0, 4, "danger")]


def test_the_vocabulary_counts_posts_and_skips_links_and_numbers():
    texts = ["Levee levee 2024 @mayor", "#LEVEE breach breach 2024 @mayor"]
    assert vocabulary(texts) == ["levee"]


def test_the_console_can_label_without_heavy_libraries():
    code = "import sys, engine.labels.labeller, engine.labels.card; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "onnxruntime", "nltk", "scipy"} & set(loaded)
