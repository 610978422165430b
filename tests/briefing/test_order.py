import json

import pytest

import engine
from engine.clock import iso
from tests.support import START, posts_from, write_posts
from tui.cli import main

CHATTER = [
    "FLOOD FLOOD FLOOD",
    "Praying for everyone hit by the flood",
    "This flood is so sad, thinking of you all",
    "wow that flood looks crazy",
    "My heart goes out to the flood victims",
]
HEADLINES = [
    f"Flood forces evacuation of Kelby hospital{end}" for end in ("", ", say officials", " overnight", " today")
]
FACTS = ["Flood cuts power to all of Tarnwick", "Orlane bridge washed away by the flood, road closed"]


@pytest.mark.parametrize("encode", [0, None])
def test_each_fact_comes_once_before_any_repeat_or_chatter(encode):
    rows = engine.Analysis(posts_from([*CHATTER, *HEADLINES, *FACTS])).brief("flood", top=0, encode=encode)
    first = [row.post.text for row in rows[:3]]
    assert set(FACTS) < set(first) and len(set(first) & set(HEADLINES)) == 1
    assert sum(row.posts for row in rows) == len(CHATTER + HEADLINES + FACTS)


def test_calls_for_help_that_are_alike_all_stay_above_chatter():
    calls = [f"Flood: we are trapped on the roof at {number} Quill Lane, please send a boat" for number in range(2, 12)]
    rows = engine.Analysis(posts_from([*CHATTER, *calls, *FACTS])).brief("flood", top=len(calls + FACTS))
    assert {row.post.text for row in rows} == {*calls, *FACTS}


def test_of_two_equal_reports_the_recent_one_leads():
    reports = posts_from(["Flood closes the school in Harwick", "Flood closes the school in Millbrook"], every=86400)
    swapped = [reports[0]._replace(text=reports[1].text), reports[1]._replace(text=reports[0].text)]
    for posts in (reports, swapped):
        assert engine.Analysis(posts).brief("flood", encode=0)[0].post == posts[1]


def test_a_corrected_toll_sinks_however_often_it_is_reposted():
    wrong = [f"{said}: 91 people killed in Kelby flood" for said in ("Police", "Mayor", "Officials", "Hospital")]
    right = [
        "Kelby flood death toll revised down to 24",
        "Correction: 24 people dead in the Kelby flood, coroner says",
        "Coroner lowers Kelby flood toll to 24 dead",
    ]
    posts = posts_from([*wrong, *right, *[f"RT @author0: {wrong[0]}"] * 30], every=900)
    assert "24" in engine.Analysis(posts).brief("flood")[0].post.text


def test_what_is_new_lists_only_later_posts_and_puts_old_news_last(tmp_path, capsys):
    posts = posts_from([*HEADLINES[:2], f"RT @author0: {HEADLINES[0]}", HEADLINES[2], FACTS[1]], every=3600)
    path = str(write_posts(tmp_path / "a.jsonl", posts))
    for since in (iso(START + 2 * 3600), "2h"):
        assert main(["brief", path, "--seed", "flood", "--since", since]) == 0
        ids = [json.loads(line)["id"] for line in capsys.readouterr().out.splitlines()]
        assert ids[0] == posts[4].id and set(ids) <= {post.id for post in posts[2:]} and len(ids) > 1
    assert main(["brief", path, "--seed", "flood", "--since", "teatime"]) == 1
    assert "teatime" in capsys.readouterr().err


def test_no_posts_and_a_post_with_no_words_are_no_fault():
    assert engine.Analysis([]).brief("flood") == []
    with pytest.warns(engine.WatchfloorWarning):
        assert len(engine.Analysis(posts_from(["🌊"])).brief("flood")) == 1
