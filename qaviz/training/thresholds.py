"""Choosing when a model abstains. Needs no torch, so it also serves stored runs."""

import numpy as np
from numpy.typing import ArrayLike

STANDARD_ERRORS = 1.96  # within noise: the 95% interval of the loss holds zero


def choose_threshold(
    no_answer_probability: ArrayLike, gain_from_answering: ArrayLike, passage_numbers: ArrayLike
) -> float:
    """Of 0.01, 0.02, ... 1, the nearest to 0.5 whose F1 is within noise of the best one's.

    A question's gain is the F1 of its best span less that of abstaining. Thresholds are compared
    question by question, and the questions on one passage count as one observation.
    """
    grid = np.array(sorted(range(1, 101), key=lambda hundredth: abs(hundredth - 50))) / 100
    answered = np.asarray(no_answer_probability)[:, None] <= grid
    _, passage_of, sizes = np.unique(passage_numbers, return_inverse=True, return_counts=True)
    if len(sizes) < 2:  # One passage says nothing of the noise.
        return 0.5
    gains = np.zeros((len(sizes), len(grid)))
    np.add.at(gains, passage_of, answered * np.asarray(gain_from_answering)[:, None])
    losses = gains[:, [gains.sum(axis=0).argmax()]] - gains
    totals = losses.sum(axis=0)
    residuals = losses - sizes[:, None] * totals / sizes.sum()
    errors = np.sqrt(len(sizes) * residuals.var(axis=0, ddof=1))
    return float(grid[np.argmax(totals <= STANDARD_ERRORS * errors)])
