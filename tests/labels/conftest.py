import pytest

from engine.encoder.encoder import Encoder
from engine.labels.labeller import Labeller
from engine.labels.lexicon import shipped_lexicon
from engine.labels.tagger import Tagger
from training.label_scores import tag_all


@pytest.fixture(scope="package")
def encoder():
    return Encoder.load()


@pytest.fixture(scope="package")
def tag(encoder):
    tagger = Tagger.load()
    return lambda *texts: tag_all(tagger, encoder, texts)


@pytest.fixture(scope="package", params=["lexicon", "tagger"])
def label(request):
    """A post's spans, before and after the encoder reaches it."""
    labeller = Labeller(shipped_lexicon())
    if request.param == "lexicon":
        return labeller.spans
    tag = request.getfixturevalue("tag")
    return lambda text: labeller.spans(text, tag(text)[0])
