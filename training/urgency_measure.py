"""Measure the urgency heads on events that their training left out: python -m training.urgency_measure DATA_FOLDER"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from engine.urgency.features import word_matrix
from engine.urgency.heads import Heads
from engine.urgency.kinds import KINDS
from training.urgency import encode, learn
from training.urgency_posts import CHATTER, INVENTED, Lesson, read_lessons

FOLDS = 5
MIN_URGENT = 10


def measure(lessons: Sequence[Lesson], vectors: NDArray[np.float32]) -> None:
    events = np.array([lesson.event for lesson in lessons])
    real = sorted(set(events) - {INVENTED, CHATTER})
    full, stand_in, kinds = np.zeros(len(lessons)), np.zeros(len(lessons)), np.full(len(lessons), -1)
    for fold in range(FOLDS):
        unseen = np.isin(events, real[fold::FOLDS])
        heads = Heads(learn([lessons[row] for row in np.flatnonzero(~unseen).tolist()], vectors[~unseen]))
        texts = [lessons[row].text for row in np.flatnonzero(unseen).tolist()]
        full[unseen], kinds[unseen] = heads.odds_and_kinds(texts, vectors[unseen])
        stand_in[unseen] = word_matrix(texts, heads.columns) @ heads.weights["stand_in_of_word"]
    _print_kinds(lessons, kinds)
    _print_urgency("urgency", lessons, full)
    _print_urgency("from words", lessons, stand_in)


def _print_kinds(lessons: Sequence[Lesson], said: np.ndarray) -> None:
    """An answer is right if the post's label allows it. Recall counts the posts whose label allows just one kind."""
    allowed = np.array([[kind in lesson.kinds for kind in KINDS] for lesson in lessons])
    judged = allowed.any(axis=1) & (said >= 0)
    allowed, said = allowed[judged], said[judged]
    print(f"kind: {allowed[np.arange(len(said)), said].mean():.3f} right of {len(said):,} posts")
    for index, kind in enumerate(KINDS):
        precision = allowed[said == index, index].mean()
        recall = (said[allowed[:, index] & (allowed.sum(axis=1) == 1)] == index).mean()
        f1 = 2 * precision * recall / (precision + recall)
        print(f"  {kind:12} precision {precision:.2f}  recall {recall:.2f}  F1 {f1:.2f}")


def _print_urgency(name: str, lessons: Sequence[Lesson], scores: np.ndarray) -> None:
    results = []
    for event in sorted({lesson.event for lesson in lessons}):
        rows = [row for row, lesson in enumerate(lessons) if lesson.event == event and lesson.priority]
        urgent = np.array([lessons[row].priority in ("High", "Critical") for row in rows])
        if urgent.sum() >= MIN_URGENT:
            some = scores[rows]
            auc = mannwhitneyu(some[urgent], some[~urgent]).statistic / (urgent.sum() * (~urgent).sum())
            results.append((auc, urgent[np.argsort(-some)[: max(10, len(rows) // 20)]].mean(), urgent.mean()))
    auc, first, overall = np.mean(results, axis=0)
    print(
        f"{name}: AUC {auc:.3f}; urgent {first:.0%} of the first twentieth, {overall:.0%} of all; {len(results)} events"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    everything = read_lessons(parser.parse_args().data)
    measure(everything, encode(everything))
