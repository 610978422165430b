import json
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from engine.corpus.columns import joined
from engine.corpus.corpus import Corpus
from engine.corpus.indexer import Indexer, index_posts
from engine.figures.aliases import joined_aliases
from engine.figures.board import figures_of
from engine.figures.places import Name
from engine.labels.gazetteer import name_key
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


@pytest.mark.parametrize("has_authors", [True, False])
@pytest.mark.parametrize("is_stated", [True, False])
def test_a_correction_outlasts_hours_of_late_paraphrases(has_authors, is_stated):
    correction = ["Medical examiner revises the storm death toll to 24"] * is_stated + saying(24)
    openings = ["So sad,", "Cannot believe it.", "Just woke up:", "Awful news", "My aunt says", "Heartbroken"]
    endings = ["{} lives lost", "{} people killed by wind", "{} died there", "at least {} dead overnight", "{} deaths"]
    late = [f"{a} {b.format(old)}" for a in openings for b in endings for old in (91, 51, 90)]
    late += [f"RT @desk{n}: {WORDINGS[n % 6].format(91)}" for n in range(30)]
    texts = saying(37, 51, 91) + correction + late
    posts = [
        Post(str(n), text, 1_700_000_000 + 300 * n, f"user{n}" if has_authors else None) for n, text in enumerate(texts)
    ]
    corpus = index_posts(posts)
    board = figures_of(Snapshot(corpus), np.ones(corpus.text_count, bool))
    assert board.tallies[0].story() == "37 → 51 → 91 → 24"
    assert list(board.current) == [("dead", None, 24)]


def test_a_corrected_toll_may_climb_again():
    texts = [*saying(51, 91), "Storm death toll revised to 24", *saying(24, 33, 45)]
    texts += [f"Crews near {town} count 51 dead" for town in "abcdefghijklmnopqrstuvwx"]
    assert board_of(texts).tallies[0].story() == "51 → 91 → 24 → 33 → 45 → 51"


def test_old_tolls_and_stray_claims_leave_no_mark_in_the_history():
    late = [
        f"{name} reports {n} killed {when}" for n in (116, 150) for name, when in zip("ABCDEF", "uvwxyz", strict=True)
    ]
    assert board_of(saying(160, times=2) + late + saying(160, 175)).tallies[0].story() == "160 → 175"
    assert board_of(["Storm kills 26", "I hear 90 dead", *saying(39)]).tallies[0].story() == "26 → 39"


def test_a_smaller_incident_does_not_displace_a_climbing_toll():
    texts = [*saying(800, 803, 820, times=2), "Fire kills 7", "7 dead in a blaze", "Blaze leaves 7 dead tonight"]
    assert board_of(texts).tallies[0].story() == "800 → 803 → 820"


@pytest.mark.parametrize(("toll", "sections"), [(42, 1), (5, 2)])
def test_names_for_one_place_share_a_section_if_their_counts_agree(toll, sections):
    texts = saying(300, place=" in Chile") + saying(900, place=" in Peru")
    texts += saying(40, place=" in Virginia") + saying(toll, times=2, place=" in West Virginia")
    assert len({tally.lead.place for tally in board_of(texts).tallies} - {"Chile", "Peru"}) == sections


def test_initials_join_the_name_in_full():
    names = [
        (Name(name_key(name), name, False, False),) for name in ("T&O", "Tarn and Orlane", "Tarn & Orlanne", "Ost")
    ]
    place, same = np.array([1, 1, 2, 3, 4]), np.zeros(5, np.int64)
    joined = joined_aliases([(), *names], place, same, np.array([9.0, 9, 50, 200, 9]), same, set())
    assert joined.tolist() == [2, 2, 2, 2, 4]


def test_a_less_relevant_text_counts_if_it_plainly_reports_the_same_event():
    ours = [f"Tormenta deja {n} muertos en Chile #Odalys" for n in (38, 40)]
    same = [*saying(44, times=3, place=" in Chile"), "45 dead so far #Odalys"]
    other = ["Bomb kills 40 in Iraq", "Bus crash kills 3 in Chile", "Gunman kills 41"]
    snapshot = Snapshot(index_posts(posts_from(ours + same + other, every=600)))
    is_relevant = np.arange(9) < 2

    def counted(is_barred=None):
        return {text for figure in figures_of(snapshot, is_relevant, (), is_barred).figures for text in figure.texts}

    assert counted() == set(range(6))
    assert counted(~is_relevant) == {0, 1}


def listing_of(texts, relevant=None, seed="storm", decisions=0, stored=0):
    snapshot = Snapshot(index_posts(posts_from(texts, every=600)))
    is_relevant = np.arange(snapshot.corpus.text_count) < (relevant or len(texts))
    return SimpleNamespace(
        figures=figures_of(snapshot, is_relevant),
        snapshot=snapshot,
        view=SimpleNamespace(seed=seed),
        summary=SimpleNamespace(epoch="a", changes=len(texts)),
        store=SimpleNamespace(totals=lambda: SimpleNamespace(posts=stored or len(texts))),
        ledger=SimpleNamespace(version=decisions),
        survey=SimpleNamespace(relevant={}),
    )


def flagged(*listings, seconds_apart=1):
    changes = FigureChanges(clock=count(0, seconds_apart).__next__)
    for listing in listings:
        changes.notice(listing)
    return changes


def test_a_change_is_flagged_until_it_is_seen():
    hurt = ["Storm leaves 7 injured", "7 injured by the storm"] * 9
    changes = flagged(listing_of(saying(91)), listing_of(saying(91, 24) + hurt))
    assert changes.text() == "dead 91 → 24, injured 7"
    changes.seen()
    assert changes.text() == ""
    changes.notice(listing_of(saying(7), seed="fire"))
    assert changes.text() == ""


def test_only_posts_and_decisions_bring_a_flag():
    texts = saying(9, 30)
    before = listing_of(texts, relevant=6)
    assert flagged(before, listing_of(texts)).text() == ""
    assert flagged(before, listing_of([*texts, "calm here"])).text() == ""
    assert flagged(before, listing_of(texts, decisions=1)).text() == "dead 9 → 30"
    assert flagged(listing_of(saying(9)), before, listing_of(texts)).text() == "dead 9 → 30"


def test_a_backlog_is_not_flagged_but_what_follows_it_is():
    backlog = [listing_of([]), listing_of(saying(5), stored=12), listing_of(saying(5, 9))]
    assert flagged(*backlog, seconds_apart=60).text() == ""
    assert flagged(*backlog, listing_of(saying(5, 9, 30))).text() == ""
    assert flagged(*backlog, listing_of(saying(5, 9, 30)), seconds_apart=60).text() == "dead 9 → 30"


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
