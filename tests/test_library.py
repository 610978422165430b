import re
from pathlib import Path

import pytest

import engine
from sample_data import STORM
from tests.support import posts_from, write_posts

ROOT = Path(__file__).parents[1]
NOON = str(STORM / "odalys-2025-09-14T12.jsonl")


def test_the_examples_in_the_manual_run_and_agree(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    printed = []
    for example in re.findall(r"```python\n(.*?)```", Path("docs/commands.md").read_text(encoding="utf-8"), re.S):
        exec(example, {})
        printed.append(capsys.readouterr().out.splitlines())
    short, stepwise = printed
    assert len(short) == len(stepwise) == 5
    assert [line.split(" ", 1)[1] for line in short] == [line.split(" ", 2)[2] for line in stepwise]


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda analysis: analysis.rank("storm", method="bogus"), "auto, dp, cstvs, mcs, scssc"),
        (lambda analysis: analysis.rank("storm", by="date"), "relevance, urgency"),
        (lambda analysis: analysis.rank("storm", top=-1), "0 or more"),
        (lambda analysis: analysis.rank(["storm"]), "must be text"),
        (lambda analysis: analysis.drift("storm", method="dp"), "auto, paper"),
        (lambda analysis: analysis.label(method="bert"), "auto, paper"),
        (lambda analysis: analysis.drift("storm", bucket=60), "15m"),
        (lambda analysis: analysis.ranked("storm"), "Analysis.survey"),
        (lambda analysis: engine.Word2VecSettings(architecture="skipgram"), "skip-gram, cbow"),
        (lambda analysis: engine.Analysis.of(None), "a file or folder"),
        (lambda analysis: engine.Analysis.of(NOON, columns={"text": "body"}), "text=body"),
        (lambda analysis: engine.Analysis([NOON]), "Analysis.of"),
        (lambda analysis: engine.Analysis.of("no/such/file.csv"), "file.csv"),
    ],
)
def test_a_wrong_argument_raises_an_error_that_names_the_choices(call, named):
    with pytest.raises(engine.WatchfloorError, match=named):
        call(engine.Analysis.of(NOON))


def test_a_rejected_row_is_a_warning(tmp_path):
    path = write_posts(tmp_path / "a.jsonl", posts_from(["first post", "second post"]))
    path.write_text(path.read_text().replace("\n", "\n{broken\n", 1))
    with pytest.warns(engine.WatchfloorWarning, match="a.jsonl.*2.*not valid JSON"):
        assert len(engine.Analysis.of(str(path)).posts) == 2
