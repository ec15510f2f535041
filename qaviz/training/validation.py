"""Scoring a model on the dev set, and choosing when it abstains."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qaviz.data.arrays import Array
from qaviz.models.decoding import decode
from qaviz.scoring import score
from qaviz.training.prepared import DevSet


@dataclass(frozen=True)
class DevScores:
    """`exact` and `f1` are at `threshold`; `untuned_f1` is at 0.5."""

    nll: float
    exact: float
    f1: float
    threshold: float
    untuned_f1: float


def validate(answered: Iterable[tuple[int, Array]], dev: DevSet) -> DevScores:
    """`answered` gives each question's number, and its start and end probabilities."""
    count = len(dev.corpus)
    nll, no_answer = np.zeros(count), np.zeros(count)
    answering = np.zeros((count, 2))  # exact match and F1 of the best span
    for question, pointers in answered:
        passage = dev.corpus.passage_of[question]
        decoded = decode(pointers, dev.corpus.passages.offsets_of(passage))
        nll[question] = -np.log(pointers[[0, 1], dev.answers[question] + 1].clip(min=1e-30)).sum()
        no_answer[question] = decoded.no_answer_probability
        answering[question] = score(decoded.spans[0].of(dev.passages[passage]), dev.golds[question])
    abstaining = np.array([score("", golds) for golds in dev.golds])

    def scores_at(threshold: float) -> list[float]:
        chosen = np.where(no_answer[:, None] > threshold, abstaining, answering)
        return [float(value) for value in 100 * chosen.mean(axis=0)]

    threshold = best_threshold(no_answer, answering[:, 1] - abstaining[:, 1])
    exact, f1 = scores_at(threshold)
    return DevScores(float(nll.mean()), exact, f1, threshold, untuned_f1=scores_at(0.5)[1])


def best_threshold(no_answer: Array, gain_from_answering: Array) -> float:
    """The best of 0.01, 0.02, ... 1; among equals, the nearest to 0.5.

    A coarse grid fits the dev set's noise less than a search over every score would.
    """
    grid = sorted(np.arange(1, 101) / 100, key=lambda threshold: abs(threshold - 0.5))
    return float(max(grid, key=lambda threshold: gain_from_answering[no_answer <= threshold].sum()))
