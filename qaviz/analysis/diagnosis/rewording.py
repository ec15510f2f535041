"""Whether a miss comes of rewording, by a logistic model on the question and the gold sentence."""

from typing import NamedTuple

import numpy as np

from qaviz.analysis.diagnosis.meaning import MAX_CANDIDATES, cosines
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.words import Word, ordinary, stems
from qaviz.data.arrays import Array
from qaviz.data.examples import Span

# A missing word counts for less if another sentence has it, or if it only names the answer's type.
ELSEWHERE_WEIGHT = 0.5
ANSWER_TYPE_WEIGHT = 0.25
# A repeated name or number says little about the rest of the wording.
NAME_WEIGHT = 0.2
# Keeps one light word from being the whole share.
SMOOTHING = 0.25
# In words.
BESIDE, AROUND, MAX_LOOK_ALIKE = 4, 8, 4


class Wording(NamedTuple):
    match: Match  # with the gold answer's sentence
    closest: tuple[Word, Word] | None  # a missing word, and an unasked one around the gold answer
    cosine: float
    features: Array


def compare_wording(
    passage: Passage, question: Question, predicted: Span | None, gold: Span
) -> Wording:
    def echoes(span: Span, reach: int) -> float:
        return min(question.overlap(stems(passage.words_in(span, reach))), 3) / 2

    match = question.match(passage.sentence_at(gold))
    asked, spare = ordinary(match.missing), {word.start for word in match.spare}
    around = ordinary(passage.words_in(gold, AROUND)[:MAX_CANDIDATES])
    # The gold answer's own words would give it away.
    stated = [word for word in around if word.start in spare and not word.span.overlaps(gold)]
    closest, cosine = None, 0.0
    if asked and stated:
        matrix = cosines(asked, stated)
        row, column = divmod(int(matrix.argmax()), len(stated))
        closest, cosine = (asked[row], stated[column]), float(matrix[row, column])
    features = [1, bool(asked), _reworded_share(passage, question, match), cosine]
    features += [echoes(gold, BESIDE), 0, 0, 0]
    if predicted:
        is_short = len(passage.words_in(predicted)) <= MAX_LOOK_ALIKE
        features[-3:] = 1, is_short, echoes(predicted, AROUND)
    return Wording(match, closest, cosine, np.array(features, np.float32))


def _reworded_share(passage: Passage, question: Question, match: Match) -> float:
    kept = len(ordinary(match.shared))
    # With no other word to go by, the answer's type is what decides: a kind-of link.
    reworded = sum(
        (ELSEWHERE_WEIGHT if word.stem in passage.stems else 1)
        * (ANSWER_TYPE_WEIGHT if kept and word in question.answer_type else 1)
        for word in ordinary(match.missing)
    )
    return reworded / (reworded + kept + NAME_WEIGHT * (len(match.shared) - kept) + SMOOTHING)
