import random
import shutil

import numpy as np
import pytest

from engine.corpus.indexer import Indexer
from engine.errors import WatchfloorError
from engine.pipeline.indexing import Indexing, complete_snapshot
from engine.service.intake import Intake, name_columns
from tests.service.helpers import held, scan, store, take_in, with_lasting_ids
from tests.support import posts_from, wait_for, write_posts

ODD_LAYOUT = "wer,was,wann\n{0},the bridge is closed {0},2025-09-14T10:00:00Z\n"


def texts(workspace):
    return sorted(post.text for post in held(workspace))


def test_a_restart_carries_on_and_stores_each_post_once(workspace, drop, storm):
    write_posts(drop / "a.jsonl", storm[:50])
    take_in(workspace, drop)
    write_posts(drop / "b.jsonl", storm[40:90])
    corpus = take_in(workspace, drop).snapshots.load().corpus
    assert held(workspace) == storm[:90]
    assert corpus.post_count == workspace.posts.totals().posts == 90
    assert sorted((f.name, f.posts, f.duplicates) for f in workspace.posts.files()) == [
        ("a.jsonl", 50, 0),
        ("b.jsonl", 40, 10),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_live_index_equals_a_one_shot_index_whatever_the_batching(workspace, storm, seed):
    chance, posts, indexing = random.Random(seed), storm[1500:2100], Indexing.of(workspace)
    cuts = [0, *sorted(chance.sample(range(600), 12)), 600]
    for start, end in zip(cuts, cuts[1:], strict=False):
        store(workspace, posts[start:end])
        indexing = Indexing.of(workspace) if chance.random() < 0.3 else indexing
        if end < 600:
            indexing.run()
    unindexed = complete_snapshot(workspace).corpus
    indexing.run()
    for name, column in Indexer().add(enumerate(posts, 1)).items():
        assert np.array_equal(indexing.snapshots.load().corpus.columns[name], column), name
        assert np.array_equal(unindexed.columns[name], column), name


def test_a_half_written_last_line_does_not_last(workspace, drop):
    indexing = Indexing.of(workspace)
    intake = Intake(workspace, drop, indexing)
    (drop / "live.csv").write_text("author,text\nana,the road is open\nben,the bridge is")
    wait_for(lambda: scan(intake) or "the bridge is" in texts(workspace))
    with (drop / "live.csv").open("a") as file:
        file.write(" not safe\n")
    take_in(workspace, drop)
    assert texts(workspace) == ["the bridge is not safe", "the road is open"]
    assert indexing.snapshots.load().corpus.post_count == workspace.posts.totals().posts == 2


def test_named_columns_are_remembered_for_the_layout_and_across_restarts(workspace, drop):
    (drop / "a.csv").write_text(ODD_LAYOUT.format("ana"))
    take_in(workspace, drop)
    assert workspace.posts.files()[0].columns == ["wer", "was", "wann"]
    name_columns(workspace, "text=was,author=wer,time=wann", "a.csv")
    (drop / "b.csv").write_text(ODD_LAYOUT.format("ben"))
    for _ in range(3):
        take_in(workspace, drop)
    assert sorted(post.author for post in held(workspace)) == ["ana", "ben"]
    assert [(file.posts, file.duplicates, file.problem) for file in workspace.posts.files()] == [(1, 0, None)] * 2


def test_taking_a_bad_file_away_ends_the_warning(workspace, drop):
    intake = Intake(workspace, drop, Indexing.of(workspace))
    for _ in range(2):
        (drop / "photo.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(200))
        scan(intake)
        assert workspace.posts.totals().unreadable == 1
        (drop / "photo.csv").unlink()
        scan(intake)
        assert workspace.posts.totals()[:4] == (0, 0, 0, 0)


def test_a_vanished_drop_folder_is_reported_at_every_step_until_it_is_back(workspace, drop, tmp_path):
    posts, intake = (
        with_lasting_ids(posts_from(["river rising", "road closed"])),
        Intake(workspace, drop, Indexing.of(workspace)),
    )
    write_posts(drop / "a.jsonl", posts[:1])
    scan(intake)
    shutil.move(drop, tmp_path / "away")
    for _ in range(2):
        with pytest.raises(WatchfloorError, match="carries on when it is back"):
            scan(intake)
    write_posts(tmp_path / "away" / "b.jsonl", posts[1:])
    shutil.move(tmp_path / "away", drop)
    scan(intake)
    assert held(workspace) == posts
    assert not any(file.duplicates for file in workspace.posts.files())
