import json

import numpy as np
import pytest

from engine.errors import WatchfloorError
from engine.labels.features import Features
from engine.labels.spans import LABELS, Span
from engine.labels.tagger import Tagger
from training.label_posts import MODEL_LABELLED, Labelled
from training.label_variants import invented_posts, variants

POSTS = ["Water is over the road in Quillamook, two families stranded", "", "@someone", "Fire!", "We love Brenda"]


def test_a_place_in_no_list_is_known_from_its_sentence(tag):
    unlisted, *_, person = tag(*POSTS)
    assert Span(26, 36, "place") in unlisted
    assert person == []


def test_a_posts_spans_do_not_depend_on_its_batch(tag):
    assert tag(*POSTS) == [tag(text)[0] for text in POSTS]


@pytest.mark.parametrize("filler", ["and so on ", "@someone "])
def test_words_past_the_encoders_cap_fall_back_to_the_lexicon(tag, filler):
    text = filler * 900 + "tsunami"
    assert tag(text)[0][-1] == Span(len(text) - 7, len(text), "danger")


def test_missing_weights_are_one_line(tmp_path):
    with pytest.raises(WatchfloorError, match="Reinstall"):
        Tagger.load(tmp_path / "tagger.npz")


def test_numpy_gives_the_scores_that_torch_trained(encoder):
    torch = pytest.importorskip("torch")

    from training.label_network import Hyperparameters, fit, join, scores
    from training.labels import encode_posts

    posts = invented_posts()[::40]
    encoded = encode_posts(posts, encoder)
    plain = Hyperparameters(
        width=16, epochs=20, rate=0.02, state_dropout=0, dropout=0, word_dropout=0, word_state_dropout=0
    )
    weights = {name: array.astype(np.float32) for name, array in fit([[each] for each in encoded], plain).items()}
    words, lengths = join(encoded)
    tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
    trained = scores(tensors, words, lengths, torch.ones(words.states.shape[1]), plain).numpy()
    tagger = Tagger(weights)
    run = tagger.scores(lengths, tagger.project(words.states), Features(words.spellings, words.categories))
    np.testing.assert_allclose(run, trained, atol=1e-3)
    assert (run[:, :-3].argmax(axis=1) == words.tags).mean() > 0.9


def test_a_variant_keeps_each_span_on_its_words():
    spans = (Span(0, 5, "danger"), Span(9, 14, "place"), Span(15, 20, "time"))
    for variant in variants(Labelled("1", "storm", "Flood in Tampa today", spans)):
        hazard, place, time = (variant.text[span.start : span.end].lower() for span in variant.spans)
        assert (hazard, time) == ("flood", "today")
        assert variant.text.lower() == f"flood in {place} today"


def test_the_model_labelled_file_holds_offsets_and_no_text():
    rows = [json.loads(line) for line in MODEL_LABELLED.read_text().splitlines()]
    assert all(row.keys() == {"id", "spans"} for row in rows)
    assert {label for row in rows for _, _, label in row["spans"]} == set(LABELS)
