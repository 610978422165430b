import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import WatchfloorError
from engine.labels.lexicon import DEFAULT_LEXICON, DEFAULT_RADIUS, SECTIONS, Lexicon, entry, set_label, set_radius
from engine.labels.spans import LABELS


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "lexicon.txt"
    path.write_text("# ours\n[danger]\nfire, Flash  Flood  # seen upstream\n\n[place]\nElm Quay\n", encoding="utf-8")
    return path


def test_the_shipped_lexicon_seeds_every_label_and_overrides_nothing():
    lexicon = Lexicon.read(DEFAULT_LEXICON)
    assert set(lexicon.words.values()) >= set(LABELS) - {"place"}
    assert lexicon.overrides == {}
    assert lexicon.radius == DEFAULT_RADIUS


def test_a_file_saved_on_windows_reads_the_same(path, tmp_path):
    other = tmp_path / "windows.txt"
    other.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert Lexicon.read(other) == Lexicon.read(path)
    assert Lexicon.read(other).words == {"fire": "danger", "flash flood": "danger", "elm quay": "place"}


def test_only_the_teams_own_entries_are_overrides(path):
    set_label(path, "#Smoke", "none")
    assert Lexicon.read(path).overrides == {"elm quay": "place", "smoke": "none"}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"fire\n", "line 1: these words have no label"),
        (b"[danger]\n\n[peril]\n", "line 3: 'peril' is not a label"),
        (b"[danger]\nradius = wide\n", "line 2: the radius"),
        (b"[danger]\nradius = nan\n", "line 2: the radius"),
        (b"[danger]\n[fact\n", "line 2: expected words"),
        (b"[danger]\nfire\n[fact]\nFIRE\n", r"line 4: 'fire' is already under \[danger\] on line 2"),
        (b"[danger]\ninundaci\xf3n\n", "line 2: this is not UTF-8"),
    ],
)
def test_an_error_names_the_line(path, content, said):
    path.write_bytes(content)
    with pytest.raises(WatchfloorError, match=said):
        Lexicon.read(path)


def test_a_missing_file_is_an_error_to_read_and_a_copy_to_edit(tmp_path):
    path = tmp_path / "new.txt"
    with pytest.raises(WatchfloorError, match="Cannot read"):
        Lexicon.read(path)
    set_label(path, "levee", "resource")
    assert Lexicon.read(path).words == Lexicon.read(DEFAULT_LEXICON).words | {"levee": "resource"}


def test_moving_and_deleting_words_keeps_comments(path):
    set_label(path, "FIRE", "weapon")
    set_label(path, "flash flood", None)
    assert Lexicon.read(path).words == {"elm quay": "place", "fire": "weapon"}
    assert "# ours" in path.read_text() and "# seen upstream" in path.read_text()


def test_a_radius_is_replaced_not_repeated(path):
    set_radius(path, "danger", 0.7)
    set_radius(path, "danger", 0.75)
    assert Lexicon.read(path).radius == DEFAULT_RADIUS | {"danger": 0.75}
    assert path.read_text().count("radius") == 1


def test_a_word_that_begins_with_radius_is_only_a_word(path):
    set_label(path, "radius road", "place")
    set_radius(path, "place", 0.8)
    assert Lexicon.read(path).words["radius road"] == "place"


@pytest.mark.parametrize("word", ["", "#", "!!", "a, b", "[danger]", "radius = 1", "@someone", "https://example.org"])
def test_what_is_not_a_word_is_refused(path, word):
    before = path.read_bytes()
    with pytest.raises(WatchfloorError, match="Only a word or phrase"):
        set_label(path, word, "danger")
    assert path.read_bytes() == before


def test_an_unknown_label_or_wild_radius_is_refused(path):
    with pytest.raises(WatchfloorError, match="not a label"):
        set_label(path, "fire", "peril")
    with pytest.raises(WatchfloorError, match="out of range"):
        set_radius(path, "danger", 2)


@pytest.mark.skipif(os.name == "nt", reason="needs permission bits and links")
def test_an_edit_keeps_permissions_and_links(path, tmp_path):
    path.chmod(0o660)
    link = tmp_path / "link.txt"
    link.symlink_to(path)
    set_label(link, "levee", "resource")
    assert link.is_symlink() and "levee" in Lexicon.read(path).words
    assert stat.S_IMODE(path.stat().st_mode) == 0o660


def test_edits_at_the_same_time_are_all_kept(path):
    names = [f"ward{number}" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: set_label(path, name, "place"), names))
    assert set(names) <= set(Lexicon.read(path).words)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.text(max_size=8), st.sampled_from([*SECTIONS, None])), max_size=4))
def test_any_accepted_edit_reads_back(tmp_path_factory, edits):
    path = tmp_path_factory.mktemp("edits") / "lexicon.txt"
    path.write_text("")
    expected = {}
    for word, label in edits:
        try:
            set_label(path, word, label)
        except WatchfloorError:
            continue
        expected[entry(word)] = label
    assert Lexicon.read(path).words == {word: label for word, label in expected.items() if label}


def test_choosing_a_shipped_words_own_label_makes_it_the_teams_decision(tmp_path):
    set_label(tmp_path / "lexicon.txt", "fire", "danger")
    assert Lexicon.read(tmp_path / "lexicon.txt").overrides == {"fire": "danger"}
