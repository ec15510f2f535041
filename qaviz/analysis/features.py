"""What questions are like, for slicing results and describing data."""

import re
from collections.abc import Sequence
from typing import Any

from qaviz.analysis.diagnosis.lexicon import CALENDAR_WORDS
from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.diagnosis.questions import read_question
from qaviz.analysis.diagnosis.words import Kind, content, split_words
from qaviz.data.examples import Example, Span
from qaviz.data.vectors import shipped_vectors

LAST_YEAR = 2099
_ERAS = ("century", "centuries", "bc", "bce", "ce")
QUESTION_TYPES = ("what", "who", "when", "where", "which", "how many", "how", "why", "other")

_QUESTION_WORD = re.compile(
    r"\b(?:(?P<when>when|(?:what|which) (?:year|century|decade|month|day|date))"
    r"|(?P<how_many>how (?:many|much)|what percent(?:age)?)"
    r"|(?P<who>who|whom|whose)|(?P<what>what)|(?P<which>which)|(?P<where>where)"
    r"|(?P<why>why)|(?P<how>how))\b"
)


def question_type(question: str) -> str:
    found = _QUESTION_WORD.search(" ".join(question.lower().split()))
    return str(found.lastgroup).replace("_", " ") if found else "other"


def question_features(example: Example) -> dict[str, Any]:
    """`overlap` is the largest share of the question's key words that one sentence has."""
    passage, question = read_passage(example.passage), read_question(example.question)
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


def word_counts(examples: Sequence[Example]) -> dict[str, list[int]]:
    """The words in each distinct passage, each question, and each question's first answer."""
    texts = {
        "Passages": list(dict.fromkeys(example.passage for example in examples)),
        "Questions": [example.question for example in examples],
        "Answers": [example.answers[0].text for example in examples if example.answers],
    }
    return {name: [len(text.split()) for text in group] for name, group in texts.items() if group}
