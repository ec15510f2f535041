"""What a question is like, for slicing results."""

from typing import Any

from qaviz.analysis.diagnosis.lexicon import CALENDAR_WORDS
from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.words import Kind, content, split_words
from qaviz.data.examples import Example, Span
from qaviz.data.vectors import shipped_vectors

LAST_YEAR = 2099
_ERAS = ("century", "centuries", "bc", "bce", "ce")


def question_features(example: Example) -> dict[str, Any]:
    """`overlap` is the largest share of the question's key words that one sentence has."""
    passage, question = read_passage(example.passage), Question(example.question)
    shared = max(question.overlap(sentence.stems) for sentence in passage.sentences)
    answer = example.answers[0].text if example.answers else ""
    knows = shipped_vectors().knows
    return {
        "answer_type": answer_type(answer),
        "answer_words": len(answer.split()),
        "passage_words": len(passage.words),
        "overlap": round(shared / max(1, len({word.stem for word in question.key_words})), 2),
        "unknown_words": sum(
            word.text.isalpha() and not knows(word.text) for word in question.words
        ),
    }


def answer_type(answer: str) -> str:
    if not answer:
        return "no answer"
    words = content(split_words(answer, Span(0, len(answer))))
    kinds = [word.kind for word in words]
    if len(words) <= 4 and any(is_date(word.text) for word in words):
        return "date"
    if len(words) <= 4 and Kind.NUMBER in kinds:
        return "number"
    return "name" if words and all(not word.text.islower() for word in words) else "phrase"


def is_date(word: str) -> bool:
    """A year from 1000, a decade, a month, a weekday or an era."""
    digits = word.removesuffix("s")
    is_year = len(digits) == 4 and digits.isdecimal() and 1000 <= int(digits) <= LAST_YEAR
    return is_year or word in CALENDAR_WORDS or word.lower() in _ERAS
