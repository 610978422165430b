import threading

import pytest

from engine.pipeline.indexing import Indexing, complete_snapshot
from engine.triage import ledger as ledger_module
from engine.triage.ledger import Ledger
from engine.workspace.workspace import Workspace
from tests.service.helpers import ledger_of, store
from tests.support import posts_from

POSTS = posts_from(f"two people are trapped at {n} Mill Lane" for n in range(4))
IDS = [post.id for post in POSTS]


@pytest.fixture(autouse=True)
def stored(workspace, monkeypatch):
    monkeypatch.setattr(ledger_module, "REACTION_SECONDS", 0)
    store(workspace, POSTS)


def verdicts(ledger):
    ledger.sync()
    return [ledger.standing(story).verdict for story in range(len(POSTS))]


def test_a_verdict_covers_later_copies_but_not_another_address(workspace):
    ana = ledger_of(workspace, "ana")
    ana.decide(POSTS[0], "verdict", "escalate")
    later = [
        f"RT @author0: {POSTS[0].text}",
        f"RT @Author0: {POSTS[0].text.upper()}!",
        "two people are trapped at 70 Mill Lane",
    ]
    store(workspace, [POSTS[0]._replace(id=text, text=text) for text in later])
    ana.sync(snapshot := complete_snapshot(workspace))
    escalated = ana.with_verdict("escalate", snapshot.corpus.story_count)
    assert escalated[snapshot.corpus.post_story].tolist() == [True, False, False, False, True, True, False]


def test_undo_and_redo_take_whole_actions_and_last_into_the_next_console(workspace):
    ana = ledger_of(workspace, "ana")
    ana.decide(POSTS[0], "verdict", "keep")
    ana.decide_many(dict(enumerate(POSTS[:3])), dict.fromkeys(range(3), ana.seen), "verdict", "dismiss")
    assert ledger_of(workspace, "ben").undo() is None
    assert ana.undo()[1] == {0, 1, 2}
    assert verdicts(ana) == ["keep", None, None, None]
    again = ledger_of(workspace, "ana")
    again.redo()
    assert verdicts(ana) == ["dismiss"] * 3 + [None]
    again.undo()
    again.decide(POSTS[3], "verdict", "later")
    assert again.redo() is None
    assert verdicts(ana) == ["keep", None, None, "later"]


def test_on_a_shared_login_undo_spares_a_colleagues_verdict(workspace):
    one, other = ledger_of(workspace, "duty"), ledger_of(workspace, "duty")
    one.decide(POSTS[0], "verdict", "dismiss")
    other.decide(POSTS[1], "verdict", "escalate")
    one.sync()
    assert one.undo() and not one.undo()
    assert verdicts(other) == [None, "escalate", None, None]


@pytest.mark.parametrize("given", [("escalate", "dismiss"), ("dismiss", "escalate")])
@pytest.mark.parametrize("names", [("ana", "ben"), ("duty", "duty")])
def test_of_two_verdicts_at_once_neither_is_lost_and_the_cautious_one_stands(workspace, given, names):
    ledgers = [ledger_of(workspace, name) for name in names]
    for ledger, verdict in zip(ledgers, given, strict=True):
        ledger.decide(POSTS[0], "verdict", verdict)
    standing = (cy := ledger_of(workspace, "cy")).standing(0)
    assert standing.verdict == "escalate"
    assert {(entry.operator, entry.value) for entry in standing.disputed} == set(zip(names, given, strict=True))
    cy.decide(POSTS[0], "verdict", "dismiss")
    assert (cy.standing(0).verdict, cy.standing(0).disputed) == ("dismiss", ())


def test_a_verdict_too_fresh_to_have_been_read_is_not_overruled(workspace, monkeypatch):
    monkeypatch.setattr(ledger_module, "REACTION_SECONDS", 3600)
    ana, ben = ledger_of(workspace, "ana"), ledger_of(workspace, "ben")
    ana.decide(POSTS[0], "verdict", "keep")
    ben.sync()
    ben.decide(POSTS[0], "verdict", "dismiss")
    assert ben.standing(0).verdict == "keep" and ben.standing(0).disputed


def test_operators_writing_together_lose_nothing(workspace):
    snapshot = complete_snapshot(workspace)

    def work(operator):
        with Workspace(workspace.folder) as own:
            ledger = Ledger(own, operator)
            ledger.sync(snapshot)
            for n in range(15):
                ledger.decide(POSTS[0], "note", f"{operator}{n}")

    threads = [threading.Thread(target=work, args=(name,)) for name in "abc"]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    notes = ledger_of(workspace, "dee").standing(0).notes
    assert len(notes) == len({note.value for note in notes}) == len({note.action for note in notes}) == 45


def test_decisions_last_through_a_rebuilt_index_and_wait_for_a_post_not_yet_indexed(workspace):
    indexing, ana = Indexing.of(workspace), Ledger(workspace, "ana")
    ana.sync(indexing.snapshots.load())
    for field, value in (("verdict", "keep"), ("state", "false"), ("note", "rang\nthem")):
        ledger_of(workspace, "ben").decide(POSTS[2], field, value)
    assert verdicts(ana) == [None] * 4
    for _ in range(2):
        indexing.snapshots.index.clear()
        indexing.run()
        ana.sync(indexing.snapshots.load())
        standing = ana.standing(2)
        assert (standing.verdict, standing.operator, standing.state) == ("keep", "ben", "false")
        assert [note.value for note in standing.notes] == ["rang them"]
