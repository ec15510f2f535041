"""Exact match and F1: SQuAD's official ones, or MLQA's for text without spaces between words."""

import math
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from statistics import fmean

from qaviz.data.examples import Example, GoldTexts
from qaviz.data.formats import TextPrediction
from qaviz.data.tokens import UNSPACED_LETTER, is_unspaced
from qaviz.exceptions import QavizError

GROUPS = {"": "Overall", "HasAns_": "Answerable", "NoAns_": "Unanswerable"}
NEAR_ENOUGH_F1 = 0.5
NO_SCORES = (
    "There is nothing to search for a threshold: these predictions have no no-answer scores, "
    "or the same one for every question."
)

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(?:a|an|the)\b")


def scored_words(text: str) -> list[str]:
    """The words that count: lower case, without ASCII punctuation or articles."""
    return _ARTICLES.sub(" ", text.lower().translate(_PUNCTUATION)).split()


def scored_characters(text: str) -> list[str]:
    """MLQA's units for Chinese: its characters and any other words, without any punctuation."""
    kept = (c for c in text.lower().translate(_PUNCTUATION) if unicodedata.category(c)[0] != "P")
    return UNSPACED_LETTER.sub(r" \g<0> ", "".join(kept)).split()


def scored_units(passage: str) -> Callable[[str], list[str]]:
    """How answers from this passage are cut up for scoring."""
    return scored_characters if is_unspaced(passage) else scored_words


def word_f1(predicted: Sequence[str], gold: Sequence[str]) -> float:
    if not predicted or not gold:
        return float(not predicted and not gold)
    shared = (Counter(predicted) & Counter(gold)).total()
    return 2 * shared / (len(predicted) + len(gold))


def score(prediction: str | None, golds: Sequence[str]) -> tuple[float, float]:
    """Exact match and F1, from 0 to 1, against the best gold. A missing prediction is wrong.

    The passage's script decides between words and characters, if `golds` are an example's
    `gold_texts`: SQuAD's few Chinese names are words. Otherwise the texts' own script does.
    """
    if prediction is None:
        return 0.0, 0.0
    text = golds.passage if isinstance(golds, GoldTexts) else " ".join([prediction, *golds])
    units = scored_units(text)
    predicted = units(prediction)
    references = [words for words in map(units, golds) if words] or [[]]
    return float(predicted in references), max(word_f1(predicted, gold) for gold in references)


def is_near_enough(prediction: str, golds: Sequence[str]) -> bool:
    """What probes and stress tests count as right, so that a boundary word decides nothing."""
    return score(prediction, golds)[1] >= NEAR_ENOUGH_F1


def summarise(
    exact: Sequence[float], f1: Sequence[float], answerable: Sequence[bool]
) -> dict[str, float]:
    """Percentages under the official scorer's keys; a group with no questions is left out."""
    summary: dict[str, float] = {}
    for prefix, kinds in zip(GROUPS, ({True, False}, {True}, {False}), strict=True):
        if rows := [row for row, kind in enumerate(answerable) if kind in kinds]:
            summary[f"{prefix}exact"] = 100 * fmean(exact[row] for row in rows)
            summary[f"{prefix}f1"] = 100 * fmean(f1[row] for row in rows)
            summary[f"{prefix}total"] = len(rows)
    return summary


def evaluate(examples: Sequence[Example], predictions: Mapping[str, str]) -> dict[str, float]:
    scores = [score(predictions.get(example.id), example.gold_texts) for example in examples]
    answerable = [bool(example.answers) for example in examples]
    return summarise([exact for exact, _ in scores], [f1 for _, f1 in scores], answerable)


def best_thresholds(
    examples: Sequence[Example], predictions: Mapping[str, TextPrediction]
) -> dict[str, float]:
    """The official scorer's search: the best EM and F1 from abstaining above one score."""
    scored = [
        (each.no_answer_score, score(each.best_text, e.gold_texts), score("", e.gold_texts))
        for e in examples
        if (each := predictions.get(e.id)) and each.no_answer_score is not None
    ]
    if len({value for value, _, _ in scored}) < 2:
        raise QavizError(NO_SCORES)
    scored.sort(key=itemgetter(0))
    found: dict[str, float] = {}
    for index, metric in enumerate(("exact", "f1")):
        best = total = sum(abstaining[index] for _, _, abstaining in scored)
        threshold = math.nextafter(scored[0][0], -math.inf)
        for value, tied in groupby(scored, itemgetter(0)):  # No threshold can part equal scores.
            total += sum(answering[index] - abstaining[index] for _, answering, abstaining in tied)
            if total > best:
                best, threshold = total, value
        found |= {f"best_{metric}": 100 * best / len(examples), f"best_{metric}_thresh": threshold}
    return found
