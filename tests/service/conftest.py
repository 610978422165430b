import pytest

from engine.encoder.encoder import Encoder
from tests.service.helpers import shared_encoder, with_lasting_ids


@pytest.fixture(scope="module")
def storm(storm):
    return with_lasting_ids(storm)


@pytest.fixture
def encoded(monkeypatch):
    """The real encoder, loaded once for all tests. Gives every text that is put through it."""
    encoder, seen = shared_encoder(), []

    def batches(self, texts, real=Encoder.batches):
        seen.extend(texts)
        return real(self, texts)

    monkeypatch.setattr(Encoder, "load", lambda *_, **__: encoder)
    monkeypatch.setattr(Encoder, "batches", batches)
    return seen


@pytest.fixture
def small_lexicon(workspace):
    """Spreading the shipped lexicon would be most of a test's time."""
    workspace.lexicon.write_text("")
