"""Commands that score the methods against a file's labels."""

from argparse import Namespace

from rich.console import Console

from engine import Seed, WatchfloorError
from engine.api.basics import METHODS, SWEEPS
from engine.api.measuring import LabelledPosts
from engine.api.workspace import Workspace, workspace_for
from tui.arguments import word2vec_options
from tui.charts import roc_plot
from tui.commands.inputs import analysis_options
from tui.output import chosen_format, emit, messages

FORMULAS = METHODS[1:]


def _labelled(arguments: Namespace) -> LabelledPosts:
    options = analysis_options(arguments)
    return LabelledPosts(arguments.files, arguments.label_column, arguments.positive, arguments.columns, **options)


def evaluate(arguments: Namespace) -> None:
    seed, methods = Seed.parse(arguments.seed), list(dict.fromkeys(arguments.method or METHODS))
    scored, fields = (
        _labelled(arguments).evaluate(seed, methods, arguments.encode),
        ("method", "auc", "average_precision"),
    )
    emit((dict(zip(fields, row, strict=False)) for row in scored), fields, arguments.format)
    if chosen_format(arguments.format) == "table":
        Console().print(roc_plot({row.method: row.roc for row in scored}))


def tune(arguments: Namespace) -> None:
    folder = workspace_for(arguments.save, arguments.workspace) if arguments.save else arguments.workspace
    seed, options = Seed.parse(arguments.seed), word2vec_options(arguments)
    sweeps = list(dict.fromkeys(arguments.sweep or SWEEPS))
    trials = _labelled(arguments).tune(seed, sweeps)
    trials.sort(key=lambda trial: (sweeps.index(trial.sweep), -trial.aucs.get("dp", 0) * (trial.sweep == "grid")))
    rows = [
        {"sweep": sweep, **parameters, **dict.fromkeys(FORMULAS), **aucs, "trained": bool(aucs)}
        for sweep, parameters, aucs in trials
    ]
    table = dict.fromkeys(list(rows[0])[:-1]) | {"dp": lambda row: row["dp"] if row["trained"] else "untrained"}
    emit(rows, list(rows[0]), arguments.format, table)

    best = max(trials, key=lambda trial: trial.aucs.get("dp", 0))
    if not best.aucs:
        raise WatchfloorError("The seed is too rare for any setting to learn it. Try a commoner one.")
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in best.parameters.items())
    messages.say(f"Best for dp, with AUC {best.aucs['dp']:.3f}: {flags}")
    if folder:
        with Workspace(folder, create=True) as workspace:
            workspace.decisions.save_setting("word2vec", options | best.parameters)
        messages.say(f"Saved as the settings of {folder}.")
