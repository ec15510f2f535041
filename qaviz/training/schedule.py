"""What each step trains on, and how fast. It depends on the seed and the step alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qaviz.data.arrays import Array
from qaviz.training.prepared import TeacherLogits, TrainingSet
from qaviz.training.recipe import Recipe

LENGTH_BUCKET = 8  # tokens; batches are drawn from within a bucket, so little is padding


@dataclass(frozen=True, eq=False)
class BatchPlan:
    step: int
    learning_rate: float
    questions: Array  # [batch]
    windows: Array  # [batch, 2], the passage tokens that are kept
    targets: Array  # [batch, 2], start and end positions; 0 is the no-answer slot
    teacher_logits: tuple[Array, ...] = ()  # the teacher's, if there is one


def steps_per_epoch(data: TrainingSet, recipe: Recipe) -> int:
    return math.ceil(len(_questions_of(data, 0)) / recipe.batch_size)


def learning_rate(recipe: Recipe, step: int, per_epoch: int) -> float:
    steps = per_epoch * recipe.epochs
    decayed = recipe.learning_rate * recipe.decay ** (step // per_epoch // recipe.decay_epochs)
    rising = (step + 1) / max(1, recipe.warmup * steps)
    falling = (steps - step) / max(1, recipe.cooldown * steps)
    return decayed * min(1, rising, falling)


def batch_plans(data: TrainingSet, recipe: Recipe, first_step: int) -> Iterator[BatchPlan]:
    per_epoch = steps_per_epoch(data, recipe)
    for epoch in range(first_step // per_epoch, recipe.epochs):
        random = np.random.default_rng([recipe.seed, epoch])
        windows = crop(data, recipe.window(epoch), random)
        targets = np.where(data.answers < 0, 0, data.answers - windows[:, :1] + 1)
        # Noise in the second key keeps batches from being the same in every epoch.
        noisy_length = data.corpus.question_lengths + random.uniform(0, 4, len(windows))
        chosen = _questions_of(data, epoch)
        buckets = np.diff(windows[chosen])[:, 0] // LENGTH_BUCKET
        order = chosen[np.lexsort((noisy_length[chosen], buckets))]
        batches = np.split(order, range(recipe.batch_size, len(order), recipe.batch_size))
        for step, index in enumerate(random.permutation(per_epoch), epoch * per_epoch):
            if step >= first_step:
                rate, batch = learning_rate(recipe, step, per_epoch), batches[index]
                teacher_logits = (
                    _within(data.teacher_logits, batch, windows[batch])
                    if data.teacher_logits
                    else ()
                )
                yield BatchPlan(step, rate, batch, windows[batch], targets[batch], teacher_logits)


def _questions_of(data: TrainingSet, epoch: int) -> Array:
    """Every real question, and as many of the generated ones, which take turns."""
    if not data.teacher_logits:
        return np.arange(len(data.corpus))
    real, generated = (
        np.flatnonzero(~data.teacher_logits.generated),
        np.flatnonzero(data.teacher_logits.generated),
    )
    return np.append(real, np.roll(generated, -epoch * len(real))[: len(real)])


def _within(teacher_logits: TeacherLogits, questions: Array, windows: Array) -> tuple[Array, ...]:
    """The teacher's arrays for cropped passages. What is cropped away can no longer be chosen."""
    positions, (first, end) = teacher_logits.positions[questions], windows.T[..., None, None]
    is_token = (first < positions) & (positions <= end)
    scores = np.where(is_token | (positions == 0), teacher_logits.scores[questions], -np.inf)
    return (
        (positions - first) * is_token,
        scores.astype(np.float32),
        teacher_logits.generated[questions],
    )


def crop(data: TrainingSet, size: int, random: np.random.Generator) -> Array:
    """A random window of each passage that holds its answer and, if it fits, its focus."""
    lengths = data.corpus.passage_lengths
    first, last = data.answers.T
    sizes = np.minimum(np.maximum(size, last - first + 1), lengths)
    # Between these two starts, the window holds the focus or lies within it.
    low, high = np.sort([data.focus[:, 0], data.focus[:, 1] - sizes], axis=0)
    starts: Array = np.asarray(random.integers(low, high, endpoint=True))
    starts = np.where(first < 0, starts, starts.clip(last + 1 - sizes, first))
    starts = starts.clip(0, lengths - sizes)
    return np.stack([starts, starts + sizes], axis=1)
