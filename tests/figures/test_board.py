import json
from types import SimpleNamespace

import numpy as np
import pytest

from engine.corpus.columns import joined
from engine.corpus.corpus import Corpus
from engine.corpus.indexer import Indexer, index_posts
from engine.figures.board import figures_of
from engine.post import Post
from engine.snapshot.snapshot import Snapshot
from tests.support import posts_from, serving, wait_for, write_posts
from tui.cli import main
from tui.console.figure_changes import FigureChanges

WORDINGS = (
    "Storm kills {}",
    "{} dead after the storm",
    "Storm death toll now {}",
    "Officials say {} people died as the storm passed",
    "The storm has left {} dead",
    "{} confirmed dead, storm crews report",
)


def saying(*values, times=6, place=""):
    return [wording.format(value) + place for value in values for wording in WORDINGS[:times]]


def board_of(texts, false=()):
    corpus = index_posts(posts_from(texts, every=600))
    return figures_of(Snapshot(corpus), np.ones(corpus.text_count, bool), false)


def test_a_correction_outlasts_late_reposts():
    late = [f"RT @desk{n}: Storm kills 91" for n in range(40)] + [f"Storm kills 91 | paper {n}" for n in range(20)]
    board = board_of(saying(51, 91, 24) + late)
    assert board.tallies[0].story() == "51 → 91 → 24"
    assert list(board.current) == [("dead", None, 24)]
    assert set(range(12)) <= set(board.superseded.tolist())
    assert not set(board.superseded.tolist()) & set(board.current["dead", None, 24].tolist())


def test_a_stated_correction_wins_once_it_is_passed_on():
    correction = "Police lower death toll from the storm to 24"
    assert board_of([*saying(91), correction]).tallies[0].story() == "91"
    assert board_of([*saying(91), correction, *[f"RT @desk: {correction}"] * 3]).tallies[0].story() == "91 → 24"


@pytest.mark.parametrize("stray", [2, 30, 5000])
def test_one_post_does_not_displace_a_well_attested_count(stray):
    board = board_of([*saying(24), f"lol I heard {stray} dead"])
    assert [(f.value, f.status) for f in board.figures] == [(24, "current"), (stray, "unconfirmed")]


def test_conflicting_counts_stand_side_by_side():
    texts = [text for pair in zip(saying(40), saying(31), strict=True) for text in pair]
    assert set(board_of(texts).current) == {("dead", None, 40), ("dead", None, 31)}


def test_countries_are_kept_apart_and_one_event_is_not():
    several = board_of(saying(40, place=" in Chile") + saying(12, place=" in Peru"))
    assert set(several.current) == {("dead", "Chile", 40), ("dead", "Peru", 12)}
    one = board_of(saying(40, place=" in Chile") + saying(40, times=2, place=" in Santiago") + ["3 dead in Valdivia"])
    assert list(one.current) == [("dead", None, 40), ("dead", "Valdivia", 3)]


def test_false_stories_and_irrelevant_texts_do_not_count():
    assert not board_of(["Storm kills 9"], false=[0]).figures
    snapshot = Snapshot(index_posts(posts_from(["Storm kills 9", "Bus crash leaves 4 injured"])))
    assert list(figures_of(snapshot, np.array([True, False])).current) == [("dead", None, 9)]
    assert len(figures_of(snapshot, np.array([True, True])).current) == 2


def test_undated_and_empty_streams():
    assert not board_of([]).figures
    snapshot = Snapshot(index_posts([Post("one", "Storm kills 9", None, None)]))
    assert [(f.value, f.first_seen) for f in figures_of(snapshot, np.ones(1, bool)).figures] == [(9, None)]


def test_indexing_in_batches_finds_the_same_counts():
    posts = list(enumerate(posts_from(["calm here", *saying(5, 8)])))
    first = dict(Indexer().add(posts[:4]))
    both, whole = joined([first, dict(Indexer(Corpus(first)).add(posts[4:]))]), Indexer().add(posts)
    assert all(np.array_equal(both[name], whole[name]) for name in whole if name.startswith("count_"))


def test_a_change_is_flagged_until_it_is_seen():
    def listing(*values, seed="storm"):
        board = board_of(saying(*values))
        return SimpleNamespace(figures=board, view=SimpleNamespace(seed=seed), summary=SimpleNamespace(epoch="a"))

    changes = FigureChanges()
    changes.notice(listing(91))
    assert changes.text() == ""
    changes.notice(listing(91, 24))
    assert changes.text() == "dead 91 → 24"
    changes.seen()
    assert changes.text() == ""
    changes.notice(listing(7, seed="fire"))
    assert changes.text() == ""


def test_the_command_answers_alike_from_files_and_a_workspace(workspace, drop, capsys):
    posts = posts_from(saying(5, 8))
    path = write_posts(drop / "posts.jsonl", posts)
    assert main(["figures", str(path), "--seed", "storm"]) == 0
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [(row["value"], row["current"]) for row in rows] == [(8, True), (5, False)]
    assert [row.pop("id") for row in rows] == [posts[6].id, posts[0].id]
    with serving(workspace, drop):
        wait_for(lambda: workspace.posts.totals().posts == len(posts))
    assert main(["figures", "--workspace", str(workspace.folder), "--seed", "storm"]) == 0
    stored = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert all(row.pop("id") for row in stored) and stored == rows
    assert main(["figures", str(path)]) == main(["figures"]) == 1
