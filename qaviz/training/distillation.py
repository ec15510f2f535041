"""Prepared data with generated questions, and a teacher's logits on every question."""

import logging
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.corpus import Corpus, Texts
from qaviz.exceptions import QavizError
from qaviz.models.decoding import MAX_ANSWER_TOKENS
from qaviz.training.prepared import Prepared, TeacherLogits, TrainingSet
from qaviz.training.teacher import KEPT_POSITIONS, Teacher
from qaviz.training.variants import with_variants

log = logging.getLogger(__name__)


def with_teacher_logits(
    data: Prepared, teacher: Teacher, variants: int, advance: Callable[[int], None] = lambda _: None
) -> Prepared:
    if data.train.teacher_logits:
        raise QavizError("This data has a teacher already. Give the folder from `qaviz prepare`.")
    real = len(data.train.corpus)
    corpus = with_variants(data.train.corpus, data.vectors, variants * real, teacher.device)
    shape = len(corpus), 2, KEPT_POSITIONS
    positions, scores = np.zeros(shape, np.int16), np.zeros(shape, np.float16)
    answers, focus = np.zeros((2, len(corpus), 2), np.int64)
    is_read = np.zeros(len(corpus), bool)
    for some, *teacher_logits in teacher.logits(corpus):
        (positions[some], scores[some]), is_read[some] = teacher_logits, True
        answers[some], focus[some] = _choices(*teacher_logits)
        advance(len(some))
    answers[:real], focus[:real] = data.train.answers, data.train.focus
    if not is_read[:real].any():
        raise QavizError("Every passage is too long for this teacher.")
    if unread := np.count_nonzero(~is_read[:real]):
        log.warning("Left out %d questions whose passage is too long for the teacher.", unread)
    kept = np.flatnonzero(is_read)
    logits = TeacherLogits(positions[kept], scores[kept], kept >= real)
    train = TrainingSet(_only(corpus, is_read), answers[kept], focus[kept], logits)
    return replace(data, train=train)


def _choices(positions: Array, scores: Array) -> tuple[Array, Array]:
    """The teacher's `TrainingSet.answers`, and its best spans as their `focus`."""
    tokens, logits = positions[..., 1:].astype(np.int64) - 1, scores.astype(np.float32)
    extra = tokens[:, 1, None] - tokens[:, 0, :, None]
    sums = logits[:, 0, 1:, None] + logits[:, 1, None, 1:]
    sums[(extra < 0) | (extra >= MAX_ANSWER_TOKENS)] = -np.inf
    start, end = np.divmod(sums.reshape(len(sums), -1).argmax(axis=1), tokens.shape[2])
    rows = np.arange(len(sums))
    best = np.stack([tokens[rows, 0, start], tokens[rows, 1, end]], axis=1)
    abstains = logits[:, :, 0].sum(axis=1) >= sums[rows, start, end]
    return np.where(abstains[:, None], -1, best), np.sort(best) + np.array([0, 1])


def _only(corpus: Corpus, is_kept: Array) -> Corpus:
    asked, lengths = corpus.questions, corpus.question_lengths
    tokens, bounds = np.repeat(is_kept, lengths), np.append(0, lengths[is_kept].cumsum())
    questions = Texts(asked.words[tokens], asked.offsets[tokens], bounds)
    return replace(corpus, questions=questions, passage_of=corpus.passage_of[is_kept])
