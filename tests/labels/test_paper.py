import json
import subprocess
import sys

import numpy as np
import pytest

from engine.encoder.models import PAPER_BERT, fetch_model
from engine.errors import WatchfloorError
from engine.labels.lexicon import DEFAULT_RADIUS, Lexicon
from engine.labels.paper import label_as_paper, propagate
from engine.labels.spans import Span
from sample_data import STORM

LEXICON = Lexicon({"fire": "danger", "flood": "danger", "red cross": "organization"}, DEFAULT_RADIUS)


def test_the_last_label_wins_over_a_nearer_seed():
    vectors = np.array([[1, 0], [0, 1], [0.8, 0.6]])
    labels = propagate({"fire": "danger", "gun": "weapon"}, ["fire", "gun", "inferno"], vectors, 0.55)
    assert labels == {"fire": "danger", "gun": "weapon", "inferno": "weapon"}


def test_a_radius_out_of_range_is_refused():
    with pytest.raises(WatchfloorError, match="out of range"):
        label_as_paper(["fire"], LEXICON, radius=5)


def test_single_words_are_labelled_without_context_and_only_frequent_ones_by_spreading():
    assert label_as_paper(["This song is fire", "Red Cross"], LEXICON) == [[Span(13, 17, "danger")], []]
    assert label_as_paper(["#floods"] * 6, LEXICON)[0] == [Span(1, 7, "danger")]
    assert label_as_paper(["#floods"] * 5, LEXICON)[0] == []
    assert label_as_paper(["#floods"] * 6, LEXICON, radius=0.99)[0] == []


OFFLINE_COMMAND = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(99))
sys.modules.update(dict.fromkeys({uninstalled}))
from tui.cli import main
main()
"""


def test_the_command_gives_the_same_labels_without_torch_and_is_silent_and_offline():
    fetch_model(PAPER_BERT)
    outputs = []
    for uninstalled in ([], ["torch"]):
        script = OFFLINE_COMMAND.format(uninstalled=uninstalled)
        command = [sys.executable, "-c", script, "label", "--method", "paper", sorted(STORM.iterdir())[12]]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        outputs.append([json.loads(line)["spans"] for line in done.stdout.splitlines()])
    assert outputs[0] == outputs[1] and any(outputs[0])
