from typing import TYPE_CHECKING

from qaviz.data.examples import Example
from qaviz.exceptions import QavizError
from qaviz.readers.limits import MAX_QUESTION_TOKENS, check_texts

if TYPE_CHECKING:
    from qaviz.readers.reader import Reader


def refusal(example: Example, reader: "Reader | None" = None) -> str:
    """Why it cannot be asked, of any reader or of this one; "" if it can."""
    try:
        check_texts(example.passage, example.question)
        if reader and len(example.question) > MAX_QUESTION_TOKENS // 4:
            reader.windows(".", example.question)  # A checkpoint has a limit of its own.
    except QavizError as error:
        return str(error)
    return ""
