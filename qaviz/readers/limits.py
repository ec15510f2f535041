"""What a reader refuses to read, and how long its answers may be."""

from collections.abc import Iterable
from pathlib import Path

from qaviz.data.examples import Example
from qaviz.data.tokens import has_tokens, tokenise
from qaviz.exceptions import QavizError
from qaviz.files import open_text, reading
from qaviz.models.decoding import cap_for

MAX_CHARACTERS = {"passage": 1_500_000, "question": 100_000}
MAX_QUESTION_TOKENS = 200


def answer_cap(examples: Iterable[Example]) -> int:
    """The `max_answer_tokens` that suits these gold answers: 30, unless they are longer."""
    return cap_for(example.gold_texts for example in examples)


def check_texts(passage: str, question: str) -> None:
    for role, text in (("passage", passage), ("question", question)):
        if len(text) > (limit := MAX_CHARACTERS[role]):
            raise QavizError(
                f"The {role} has {len(text):,} characters, and the limit is {limit:,}."
            )
        if not has_tokens(text):
            raise QavizError(f"The {role} is empty.")
    # A token is at least a character, so a short text need not be counted.
    if len(question) > MAX_QUESTION_TOKENS:
        # A word is at least a token, and is counted without waiting for spaCy to load.
        _check_question(sum(map(has_tokens, question.split())), "words")
        _check_question(len(tokenise(question).words), "tokens")


def read_passage(path: Path, question: str) -> str:
    """A file's text, checked with its question. No more is read than a passage may hold."""
    limit = MAX_CHARACTERS["passage"]
    with reading(path), open_text(path) as stream:
        passage = stream.read(limit + 1)
    if len(passage) > limit:
        raise QavizError(f"{path} is over a passage's limit of {limit:,} characters.")
    check_texts(passage, question)
    return passage


def refusal(example: Example) -> str:
    """Why it cannot be asked; "" if it can."""
    try:
        check_texts(example.passage, example.question)
    except QavizError as error:
        return str(error)
    return ""


def check_examples(examples: Iterable[Example]) -> None:
    for example in examples:
        if reason := refusal(example):
            raise QavizError(f"Question {example.id!r}: {reason}")


def _check_question(count: int, unit: str) -> None:
    if count > MAX_QUESTION_TOKENS:
        raise QavizError(
            f"The question has {count:,} {unit}, and the limit is {MAX_QUESTION_TOKENS} "
            "(words and punctuation marks)."
        )
