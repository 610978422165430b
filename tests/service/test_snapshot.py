import shutil

import numpy as np
import pytest

from engine.analysis import Analysis
from engine.corpus.indexer import INDEX_LAYOUT
from engine.labels.labeller import Labeller
from engine.labels.lexicon import shipped_lexicon
from engine.model import fingerprint
from engine.pipeline.indexing import Indexing, complete_snapshot
from engine.progress import silent
from engine.service import model_work
from engine.service.model_work import ModelWork
from engine.service.purge import purge
from engine.snapshot.tables import DamagedSnapshot, Table
from engine.workspace.coordination import Presence
from engine.workspace.workspace import Workspace
from tests.service.helpers import files_holding, held, ledger_of, store, take_in, with_lasting_ids
from tests.support import posts_from, serving, wait_for, write_posts

POSTS = with_lasting_ids(posts_from(f"the river is rising at {n} Mill Lane" for n in range(20)))
SECRET = posts_from(["Zyxwora Quillfeather is trapped, zyxwora needs insulin"], start=1_600_000_000)[0]._replace(
    id="https://example.org/secret-0000000001", author="Zoë"
)


def indexed(workspace, posts):
    store(workspace, posts)
    indexing = Indexing.of(workspace)
    indexing.run()
    return indexing


def encode_all(workspace):
    job = ModelWork(workspace, Indexing.of(workspace).snapshots)
    while job.step(silent):
        pass
    return complete_snapshot(workspace)


def test_no_text_is_encoded_twice_across_copies_restarts_and_rebuilds(workspace, encoded, small_lexicon):
    repost = POSTS[0]._replace(id="repost", text=f"RT @ana: {POSTS[0].text}")
    indexed(workspace, [*POSTS[:10], repost])
    encode_all(workspace)
    indexing = indexed(workspace, POSTS[10:])
    before = encode_all(workspace).encodings
    vectors = before.vectors[before.rows].copy()
    indexing.snapshots.index.clear()
    indexing.snapshots.index.append(complete_snapshot(workspace).corpus.columns, "", purges=0, layout=INDEX_LAYOUT)
    encode_all(workspace)  # in the middle of a rebuild
    indexing.run()
    after = encode_all(workspace).encodings
    assert sorted(text for text in encoded if "Mill Lane" in text) == sorted(post.text for post in POSTS)
    assert np.array_equal(after.vectors[after.rows], vectors)


def test_posts_on_screen_are_encoded_first(workspace, encoded, small_lexicon, monkeypatch):
    monkeypatch.setattr(model_work, "_TEXTS_AT_ONCE", 4)
    indexing = indexed(workspace, POSTS)
    job = ModelWork(workspace, indexing.snapshots)
    job.step(silent)
    unread = np.flatnonzero(indexing.snapshots.load().encodings.rows < 0)[[3, 9]]
    workspace.coordination.check_in(Presence("one", "ana", "river", None, (unread + 1).tolist()), {})
    job.step(silent)
    assert sorted(indexing.snapshots.load().encodings.texts[4:]) == unread.tolist()
    assert workspace.coordination.phrase_vector("river")


def test_a_new_model_replaces_the_old_encodings_visible_posts_first(workspace, encoded, small_lexicon, monkeypatch):
    snapshots = indexed(workspace, POSTS).snapshots
    assert encode_all(workspace).encoded_count == len(POSTS)
    workspace.coordination.save_phrase_vector("river", [1.0])
    monkeypatch.setattr(fingerprint, "fingerprint", lambda: "another model")
    assert complete_snapshot(workspace).encodings is None
    workspace.coordination.check_in(Presence("one", "ana", "river", None, [4, 9]), {})
    ModelWork(workspace, snapshots).step(silent)
    assert sorted(snapshots.encodings.read().columns["text"]) == [3, 8]
    assert len(workspace.coordination.phrase_vector("river")) == snapshots.load().encodings.vectors.shape[1]
    assert sorted(encode_all(workspace).encodings.texts) == list(range(len(POSTS)))


def test_the_engine_and_an_analysis_make_the_same_of_the_same_posts(workspace, encoded, small_lexicon, storm):
    posts = storm[1500:1600]
    indexed(workspace, posts)
    live, analysis = encode_all(workspace), Analysis(posts)
    labeller = Labeller(shipped_lexicon())
    assert analysis.label() == [live.spans(labeller, *pair) for pair in zip(live.corpus.post_text, posts, strict=True)]
    assert np.array_equal(analysis.corpus.post_story, live.corpus.post_story)


def spoil(path, old=b"", new=b"\xff\xfe\xfd"):
    data = path.read_bytes()
    path.write_bytes(data.replace(old, new, 1) if old else new + data[len(new) :])


DAMAGE = {
    "changed bytes": lambda folder: spoil(next(folder.glob("index-*/post_text"))),
    "a cut column": lambda folder: next(folder.glob("index-*/tokens")).write_bytes(b""),
    "a lost column": lambda folder: next(folder.glob("index-*/words")).unlink(),
    "a broken manifest": lambda folder: spoil(folder / "index.json"),
    "a changed count": lambda folder: spoil(folder / "index.json", b"[20]", b"[10]"),
    "a deleted folder": shutil.rmtree,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_snapshot_is_passed_over_and_rebuilt(workspace, drop, damage):
    expected = {
        name: column.copy() for name, column in indexed(workspace, POSTS).snapshots.load().corpus.columns.items()
    }
    DAMAGE[damage](workspace.snapshot)
    for corpus in (complete_snapshot(workspace).corpus, take_in(workspace, drop).snapshots.load().corpus):
        assert all(np.array_equal(corpus.columns[name], expected[name]) for name in expected)
    assert len(list(workspace.snapshot.glob("index-*"))) == 1


def test_rows_are_never_appended_to_a_table_that_has_gone(tmp_path):
    table = Table(tmp_path / "snapshot", "index")
    table.append({"row": np.arange(3)}, "")
    epoch = table.read().epoch
    shutil.rmtree(tmp_path / "snapshot")
    with pytest.raises(DamagedSnapshot):
        table.append({"row": np.arange(3, 6)}, epoch)
    assert table.read() is None


def test_with_its_posts_deleted_a_workspace_reads_the_folder_again_and_keeps_its_verdicts(tmp_path, drop):
    write_posts(drop / "a.jsonl", POSTS[5:6])
    with Workspace(tmp_path / "w", create=True) as workspace:
        indexed(workspace, POSTS)
        ledger_of(workspace, "ana").decide(POSTS[5], "verdict", "keep")
    (tmp_path / "w" / "posts.db").unlink()
    with Workspace(tmp_path / "w") as workspace:
        assert take_in(workspace, drop).snapshots.load().corpus.post_count == 1
        assert ledger_of(workspace, "ben").standing(0).verdict == "keep"


def test_a_purge_beside_an_engine_leaves_no_trace(workspace, drop, encoded, small_lexicon):
    again = SECRET._replace(id="urn:secret:again", text="Still waiting at Zyxwora")  # labels spread to repeated words
    write_posts(drop / "a.jsonl", [*POSTS[:10], SECRET, again, *POSTS[10:]])
    folder = Indexing.of(workspace).snapshots
    with serving(workspace, drop):
        wait_for(lambda: folder.load().encoded_count == 22 and folder.spread.stamp())
        ledger_of(workspace, "ana").decide(SECRET, "note", "rang Zyxwora")
        assert {name.split("-")[0] for name in files_holding(workspace.folder, "zyxwora")} == {
            *("posts.db", "decisions.db", "snapshot/index", "snapshot/spread")
        }
        with Workspace(workspace.folder) as other:
            assert purge(other, None, "@ZOË").posts == 2
        assert files_holding(workspace.folder, "zyxwora") == files_holding(workspace.folder, "zoë") == []
        assert folder.load().encoded_count == 20
    assert len([text for text in encoded if "Mill Lane" in text]) == 20


def test_a_purge_by_age_leaves_no_trace_and_the_posts_do_not_come_back(workspace, drop, storm):
    old = [
        SECRET._replace(id=f"https://example.org/secret-{n:010}", text=f"{SECRET.text} {'x' * (n * 37 % 900)}")
        for n in range(300)
    ]
    write_posts(drop / "a.jsonl", [post for pair in zip(old, storm, strict=False) for post in pair])
    take_in(workspace, drop)
    assert purge(workspace, 1_700_000_000, None).posts == 300
    (drop / "a.jsonl").rename(drop / "again.jsonl")
    assert take_in(workspace, drop).snapshots.load().corpus.post_count == 300
    assert held(workspace) == storm[:300]
    assert files_holding(workspace.folder, "zyxwora") == []


def test_a_purge_takes_an_authors_reposted_words_and_hands_verdicts_to_a_copy_that_stays(workspace):
    said = POSTS[0]._replace(author="ana", text="Officials say the ferry will not sail until Monday")
    relayed = said._replace(id="2", author="ben", text=f"RT @cy: RT @Ana: {said.text}")
    namesake = said._replace(id="3", author="cy", text=f"RT @anabel: {said.text}")
    indexed(workspace, [said, relayed, namesake])
    ledger_of(workspace, "dee").decide(said, "verdict", "escalate")
    assert purge(workspace, None, "ana").posts == 2
    assert held(workspace) == [namesake]
    assert ledger_of(workspace, "dee").standing(0).verdict == "escalate"


def test_an_undated_post_is_as_old_as_its_arrival(workspace, monkeypatch):
    for now, post in zip((1000, 3000), POSTS, strict=False):
        monkeypatch.setattr("time.time", lambda now=now: now)
        store(workspace, [post._replace(created_at=None)])
    assert purge(workspace, 2000, None).posts == 1
    assert [post.id for post in held(workspace)] == [POSTS[1].id]
