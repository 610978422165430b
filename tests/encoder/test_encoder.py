import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.encoder.encoder import STATE_WIDTH, Encoder
from engine.encoder.gpu import TorchRunner
from engine.encoder.models import ENCODER, find_model
from engine.encoder.tokens import MAX_TOKENS, PostTokenizer, blank_noise
from engine.encoder.weights import LAYERS, map_weights

POSTS = [
    "The river has burst its banks and the whole high street is under water",
    "El río se desbordó y toda la calle principal está bajo el agua",
    "Pancakes for breakfast",
    "橋が崩れて道路が通れません",
    "RT @county: #Shelter open at 14 Elm St https://example.org/a_b",
    "",
]


@pytest.fixture(scope="module")
def encoder():
    return Encoder.load()


def test_meaning_counts_for_more_than_language(encoder):
    flood, spanish, breakfast, *_ = encoder.vectors(POSTS)
    assert flood @ spanish > 0.8 > 0.3 > flood @ breakfast


def test_a_post_has_one_vector_whatever_surrounds_it(encoder):
    alone = np.concatenate([encoder.vectors([post]) for post in POSTS])
    tolerance = 0 if encoder.device == "cpu" else 1e-5
    np.testing.assert_allclose(encoder.vectors(POSTS * 30)[: len(POSTS)], alone, rtol=0, atol=tolerance)


def test_both_runners_agree_with_transformers(encoder):
    torch = pytest.importorskip("torch")
    from transformers import BertModel

    path = find_model(ENCODER)
    tokenizer = PostTokenizer(path / "tokenizer.json")
    (ours,) = encoder.batches(POSTS)
    (unrounded,) = Encoder(tokenizer, TorchRunner(map_weights(path / "model.safetensors"), "cpu")).batches(POSTS)
    model = BertModel.from_pretrained(path)
    for at, row in enumerate(ours.rows):
        ids = torch.tensor(tokenizer.split([POSTS[row]])[0].ids)
        hidden = model(ids[None], output_hidden_states=True).hidden_states
        exact = torch.cat([hidden[layer][0] for layer in LAYERS], dim=1).detach().numpy()
        np.testing.assert_allclose(unrounded.states[at, : len(ids)], exact, atol=1e-3)
        assert np.corrcoef(ours.states[at, : len(ids)].ravel(), exact.ravel())[0, 1] > 0.98
    assert (ours.vectors * unrounded.vectors).sum(axis=1).min() > 0.98


def test_offsets_point_into_the_text_as_given(encoder):
    (batch,) = encoder.batches([POSTS[4]])
    assert "".join(POSTS[4][start:end] for start, end in batch.offsets[0]) == "Shelteropenat14ElmSt"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("RT @a_b: fire on #Oak_Hill", "fire on Oak Hill"),
        ("ask @fire_dept or write to desk@example.org", "ask or write to desk@example.org"),
        ("HTTPS://example.org/x地震です", "地震です"),
        ("ART @ the gallery", "ART @ the gallery"),
    ],
)
def test_noise_is_blanked(text, kept):
    assert " ".join(blank_noise(text).split()) == kept


def test_a_full_post_in_chinese_is_read_to_its_end_and_a_huge_one_is_cut(encoder):
    (batch,) = encoder.batches(["淹" * 280, "water " * 100_000])
    assert batch.offsets[0].max() == 280
    assert batch.mask[1].sum() == MAX_TOKENS


def test_progress_reaches_the_total_and_no_posts_are_no_work(encoder):
    reports = []
    encoder.vectors(POSTS, lambda _, done, total: reports.append((done, total)))
    assert reports[-1] == (len(POSTS), len(POSTS))
    assert encoder.vectors([]).shape == (0, 384)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.text(st.characters(exclude_categories=()) | st.sampled_from("#@_ "), max_size=30), max_size=5))
def test_any_texts_are_each_encoded_once(encoder, texts):
    rows = []
    for batch in encoder.batches(texts):
        rows += batch.rows.tolist()
        assert batch.states.shape == (*batch.mask.shape, STATE_WIDTH)
        assert not batch.states[~batch.mask].any()
        np.testing.assert_allclose(np.linalg.norm(batch.vectors, axis=1), 1, atol=1e-5)
        for row, offsets in zip(batch.rows, batch.offsets, strict=True):
            assert offsets.max() <= len(blank_noise(texts[row])) == len(texts[row])
    assert sorted(rows) == list(range(len(texts)))


def test_the_processor_path_is_silent_and_needs_neither_torch_nor_a_network(encoder):
    script = """
import sys
def refuse(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(refuse)
from engine.encoder.encoder import Encoder
encoder = Encoder.load()
encoder.vectors(["flood"])
assert encoder.device != "cpu" or not {"torch", "transformers"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
