import json

import numpy as np
import pytest

from engine.encoder.encoder import Encoder
from engine.errors import WatchfloorError
from engine.urgency.heads import WEIGHTS, Heads
from training.urgency_posts import read_training_posts

pytest.importorskip("torch")
from training import urgency

TABLE = """Tweet ID, Tweet Text, Information Source, Information Type, Informativeness
"1","The dam is failing, leave now",Media,Caution and advice,Related and informative
"2","Thinking of you all",Outsiders,Sympathy and support,Related - but not informative
"3","Nice shoes",Not labeled,Not labeled,Not related
"4","Kept for measuring",Media,Affected individuals,Related and informative
"""


@pytest.fixture
def data(tmp_path):
    files = {
        "crisislex-t26/flood.csv": TABLE,
        "crisislex-t26-priority.jsonl": '{"id": "1", "priority": "High"}\n{"id": "2", "priority": "Low"}\n',
        "relevance/flood.csv": "tweet id, tweet, label\n'5',Lunch time,off-topic\n'6',Flooded street,on-topic\n",
        "idrisi/en/quake/train.jsonl": json.dumps(
            {"tweet_id": "7", "text": "Three killed", "humAID_class": "injured_or_dead_people"}
        ),
        "words.jsonl": '{"id": "4"}\n',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


def test_labels_become_kinds_and_posts_kept_for_measuring_stay_out(data):
    assert {post.text: post.kinds for post in read_training_posts(data) if post.event != "invented"} == {
        "The dam is failing, leave now": {"warning", "evacuation"},
        "Thinking of you all": {"sympathy"},
        "Nice shoes": {"unrelated"},
        "Three killed": {"casualties"},
        "Lunch time": {"unrelated"},
    }


def test_training_writes_heads_like_those_shipped_that_follow_the_priorities(data, monkeypatch):
    monkeypatch.setattr(urgency, "WEIGHTS", data / "heads.npz")
    monkeypatch.setattr(
        urgency, "read_training_posts", lambda folder: (posts := read_training_posts(folder))[:5] + posts[5::12]
    )
    urgency.train(data)
    with np.load(data / "heads.npz") as trained, np.load(WEIGHTS) as shipped:
        assert set(trained) == set(shipped)
        heads = Heads(trained)
    texts = ["The dam is failing, leave now", "Thinking of you all"]
    (high, low), _ = heads.predict(texts, Encoder.load().vectors(texts))
    assert high > low


def test_a_folder_without_the_data_is_refused(tmp_path):
    with pytest.raises(WatchfloorError, match="holds no crisislex"):
        urgency.train(tmp_path)
