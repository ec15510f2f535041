"""What a reader refuses to read."""

from collections.abc import Iterable

from qaviz.data.examples import Example
from qaviz.data.tokens import has_tokens, tokenise
from qaviz.exceptions import QavizError

MAX_CHARACTERS = {"passage": 1_500_000, "question": 100_000}
MAX_QUESTION_TOKENS = 200


def check_texts(passage: str, question: str) -> None:
    for role, text in (("passage", passage), ("question", question)):
        if len(text) > (limit := MAX_CHARACTERS[role]):
            raise QavizError(
                f"The {role} has {len(text):,} characters, and the limit is {limit:,}."
            )
        if not has_tokens(text):
            raise QavizError(f"The {role} is empty.")
    # A token is at least a character, so a short text need not be counted.
    count = len(tokenise(question).words) if len(question) > MAX_QUESTION_TOKENS else 0
    if count > MAX_QUESTION_TOKENS:
        raise QavizError(
            f"The question has {count:,} tokens, and the limit is {MAX_QUESTION_TOKENS} "
            "(words and punctuation marks)."
        )


def check_examples(examples: Iterable[Example]) -> None:
    for example in examples:
        try:
            check_texts(example.passage, example.question)
        except QavizError as error:
            raise QavizError(f"Question {example.id!r}: {error}") from None
