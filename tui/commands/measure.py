"""Commands that score the methods against a file's labels."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
from rich.console import Console

from engine.analysis import Analysis
from engine.errors import WatchfloorError
from engine.relevance.match import find_seed
from engine.relevance.metrics import auc, average_precision, roc_curve
from engine.relevance.seed import Seed
from engine.relevance.settings import FORMULAS, METHODS, SWEEPS, Word2VecSettings
from engine.relevance.tuning import run_trials, truth_from
from engine.workspace.workspace import Workspace, workspace_for
from tui.arguments import word2vec_options
from tui.charts import roc_plot
from tui.commands.inputs import analysis_of, labelled_posts_in
from tui.output import chosen_format, emit, messages


def _judged(arguments: Namespace) -> tuple[Seed, Analysis, np.ndarray]:
    seed, labelled = Seed.parse(arguments.seed), labelled_posts_in(arguments)
    truth = truth_from([label for _, label in labelled], arguments.positive)
    return seed, analysis_of(arguments, (post for post, _ in labelled)), truth


def evaluate(arguments: Namespace) -> None:
    seed, analysis, truth = _judged(arguments)
    methods = list(dict.fromkeys(arguments.method or METHODS))
    survey = analysis.survey(seed, "auto" if "auto" in methods else methods[0], encode=arguments.encode)
    scores = {method: replace(survey, method=method).relevance[analysis.corpus.post_text] for method in methods}
    rows = [
        {"method": method, "auc": auc(truth, scored), "average_precision": average_precision(truth, scored)}
        for method, scored in scores.items()
    ]
    emit(rows, list(rows[0]), arguments.format)
    if chosen_format(arguments.format) == "table":
        Console().print(roc_plot({method: roc_curve(truth, scored) for method, scored in scores.items()}))


def tune(arguments: Namespace) -> None:
    folder = workspace_for(arguments.save, arguments.workspace) if arguments.save else arguments.workspace
    seed, analysis, truth = _judged(arguments)
    options, corpus = word2vec_options(arguments), analysis.corpus
    sweeps = list(dict.fromkeys(arguments.sweep or SWEEPS))
    match, base = find_seed(corpus, seed), Word2VecSettings(**options)
    trials = list(run_trials(corpus, match, truth, sweeps, base, messages.progress))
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
