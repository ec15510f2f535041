"""Scoring a model on the dev set."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from qaviz.data.arrays import Array
from qaviz.models.decoding import cap_for, decode
from qaviz.scoring import score
from qaviz.training.prepared import DevSet
from qaviz.training.thresholds import choose_threshold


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
    count, cap = len(dev.corpus), cap_for(dev.golds)
    nll, no_answer = np.zeros(count), np.zeros(count)
    answering = np.zeros((count, 2))  # exact match and F1 of the best span
    for question, pointers in answered:
        passage = dev.corpus.passage_of[question]
        decoded = decode(pointers, dev.corpus.passages.offsets_of(passage), cap)
        nll[question] = -np.log(pointers[[0, 1], dev.answers[question] + 1].clip(min=1e-30)).sum()
        no_answer[question] = decoded.no_answer_probability
        answering[question] = score(decoded.spans[0].of(dev.passages[passage]), dev.golds[question])
    abstaining = np.array([score("", golds) for golds in dev.golds])

    def scores_at(threshold: float) -> list[float]:
        chosen = np.where(no_answer[:, None] > threshold, abstaining, answering)
        return [float(value) for value in 100 * chosen.mean(axis=0)]

    gains = answering[:, 1] - abstaining[:, 1]
    threshold = choose_threshold(no_answer, gains, dev.corpus.passage_of)
    exact, f1 = scores_at(threshold)
    return DevScores(float(nll.mean()), exact, f1, threshold, untuned_f1=scores_at(0.5)[1])
