import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest

from engine.workspace.workspace import Workspace, workspace_for
from sample_data import STORM
from sample_data.generate import Crowd
from tests.support import posts_from, write_posts
from tui.arguments import build_parser
from tui.cli import main

ROOT = Path(__file__).parents[2]
NOON = STORM / "odalys-2025-09-14T12.jsonl"


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        return capsys.readouterr()

    return run


def rows(captured):
    return [json.loads(line) for line in captured.out.splitlines()]


@pytest.fixture
def labelled(tmp_path):
    """The sample's threads about the storm, most of whose posts do not name it, against its everyday chatter."""
    crowd = Crowd()
    table = [(draft.text, "on-topic") for thread in crowd.phrases["threads"] for draft in crowd.thread(thread)]
    table += [(draft.text, "off-topic") for draft in crowd.thread(crowd.phrases["chatter"])]
    with (tmp_path / "labelled.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *table[::3]])
    return tmp_path / "labelled.csv"


def test_posts_come_in_file_order_and_a_bad_row_costs_only_itself(run, tmp_path):
    path = write_posts(tmp_path / "a.jsonl", posts_from(["=1+1 first", "second"]))
    path.write_text(path.read_text().replace("\n", "\n{broken\n", 1))
    captured = run("posts", path)
    assert [(row["text"], row["created_at"]) for row in rows(captured)] == [
        ("=1+1 first", "2025-09-14T00:00:00Z"),
        ("second", "2025-09-14T00:01:00Z"),
    ]
    assert "line 2" in captured.err
    assert next(csv.DictReader(io.StringIO(run("posts", path, "--format", "csv").out)))["text"] == "'=1+1 first"


@pytest.mark.parametrize("method", ["auto", "dp", "cstvs", "mcs", "scssc"])
def test_rank_prints_every_post_best_first_and_the_same_each_time(run, method):
    command = ("rank", NOON, "--seed", "Odalys", "--top", "0", "--method", method, "--encode", "60")
    ranked = rows(run(*command))
    assert sorted(row["id"] for row in ranked) == sorted(row["id"] for row in rows(run("posts", NOON)))
    scores = [row["score"] for row in ranked]
    assert scores == sorted(scores, reverse=True) and (scores[0], scores[-1]) == (100, 0)
    assert rows(run(*command)) == ranked
    assert not any(Path(os.environ["XDG_DATA_HOME"]).iterdir())


def test_rank_folds_copies_into_the_original(run, tmp_path):
    path = write_posts(
        tmp_path / "a.jsonl", posts_from(["RT @author1: Flood at the mill", "Flood at the mill", "Lunch"])
    )
    found = rows(run("rank", path, "--seed", "flood", "--encode", "0"))
    assert [(row["text"], row["copies"]) for row in found] == [("Flood at the mill", 2), ("Lunch", 1)]


def test_tables_show_markup_as_text(run, tmp_path):
    path = write_posts(tmp_path / "a.jsonl", posts_from(["[/urgent] [bold]flood \x1b[2J"]))
    for command in (("posts",), ("rank", "--seed", "flood", "--encode", "0"), ("label",)):
        shown = run(*command, path, "--format", "table").out
        assert "[/urgent" in shown and "[bold" in shown and "\x1b" not in shown


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_drift_gives_a_row_an_hour(run, method):
    day = rows(run("drift", STORM, "--seed", "odalys", "--method", method, "--epochs", "2"))
    assert [row["hour"] for row in day] == [f"2025-09-14T{hour:02}:00:00Z" for hour in range(24)]
    assert max(len(row["neighbours"]) for row in day) == 20
    assert "EDT" in run("drift", NOON, "--seed", "odalys", "--zone", "America/New_York", "--format", "table").out


def test_label_offsets_point_into_the_printed_text(run, tmp_path):
    path = write_posts(tmp_path / "a.jsonl", posts_from(["RT @a: 🙏 Red Cross shelter open in Tampa tonight"]))
    (row,) = rows(run("label", path))
    found = {row["text"][span["start"] : span["end"]]: span["label"] for span in row["spans"]}
    assert found.items() >= {"Red Cross": "organization", "Tampa": "place", "tonight": "time"}.items()


def test_topics_are_also_written_for_gephi(run, tmp_path):
    found = rows(run("topics", STORM, "--graphml", tmp_path / "words.graphml"))
    graph = nx.read_graphml(tmp_path / "words.graphml")
    assert len(found) > 3
    assert {graph.nodes[word]["topic"] for word in found[1]["words"]} == {2}


def test_evaluate_scores_each_method_and_plots_it(run, labelled):
    found = {row["method"]: row for row in rows(run("evaluate", labelled, "--seed", "odalys", "--encode", "400"))}
    assert list(found) == ["auto", "dp", "cstvs", "mcs", "scssc"]
    with labelled.open(encoding="utf-8") as file:
        named = ["odalys" in text.lower() for text, label in csv.reader(file) if label == "on-topic"]
    auc_of_keyword_search = (1 + sum(named) / len(named)) / 2
    assert found["auto"]["auc"] > auc_of_keyword_search + 0.1
    assert 0 < found["mcs"]["average_precision"] < found["auto"]["average_precision"]
    assert (
        "relevant posts found"
        in run("evaluate", labelled, "--seed", "odalys", "--method", "dp", "--format", "table").out
    )


def test_tune_saves_its_best_row(run, labelled, drop):
    found = rows(run("tune", labelled, "--seed", "odalys", "--sweep", "negative", "--save", drop))
    assert [row["trained"] for row in found] == [False] + [True] * 9
    with Workspace(workspace_for(drop)) as workspace:
        saved = workspace.decisions.setting("word2vec")
    assert saved["negative"] == max(found[1:], key=lambda row: row["dp"])["negative"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("posts", "missing.csv"), "missing.csv"),
        (("rank", NOON, "--seed", "!"), "seed"),
        (("rank", NOON, "--seed", "a", "--window", "0"), "window"),
        (("drift", NOON, "--seed", "a", "--zone", "Mars"), "Mars"),
        (("drift", NOON, "--seed", "a", "--bucket", "soon"), "soon"),
        (("evaluate", NOON, "--seed", "a"), "label"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(run, arguments, cause):
    captured = run(*arguments, status=1)
    assert (captured.out, captured.err.count("\n")) == ("", 1) and cause in captured.err


def test_without_the_model_or_a_network_it_says_so_and_still_ranks(tmp_path):
    bare = os.environ | dict.fromkeys(
        ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "HOME", "WATCHFLOOR_MODELS"), str(tmp_path)
    )
    command = [Path(sys.executable).with_name("watchfloor"), "rank", NOON, "--seed", "odalys", "--top", "1"]
    done = subprocess.run(command, env=bare | {"HF_HUB_OFFLINE": "1"}, capture_output=True, text=True, check=True)
    assert "odalys" in done.stdout.lower() and "without the encoder" in done.stderr


def test_the_engine_imports_nothing_of_the_terminal_and_no_model_library_until_needed():
    code = """
import importlib, pkgutil, sys, engine
for module in pkgutil.walk_packages(engine.__path__, "engine."):
    importlib.import_module(module.name)
print(*{"textual", "rich", "tui", "torch", "transformers", "gensim", "nltk"} & set(sys.modules), end="")
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, cwd=ROOT).stdout == b""


def test_every_command_and_option_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    commands = next(action for action in build_parser()._actions if action.dest == "command").choices
    options = {
        action.option_strings[0]
        for command in commands.values()
        for action in command._actions[1:]
        if action.option_strings
    }
    assert [name for name in (*(f"`{command}" for command in commands), *options) if name not in manual] == []
