"""What a reader refuses to read."""

from qaviz.data.tokens import tokenise
from qaviz.exceptions import QavizError

MAX_TOKENS = {"passage": 2000, "question": 200}
# Far above any text within the token limit; it refuses a huge one before it is tokenised.
MAX_CHARACTERS = 100_000


def check_text(text: str, role: str) -> None:
    """Refuse a passage or a question that is empty or too long."""
    limit = MAX_TOKENS[role]
    if len(text) > MAX_CHARACTERS:
        size = f"{len(text):,} characters"
    elif (count := len(tokenise(text).words)) > limit:
        size = f"{count:,} tokens"
    elif count == 0:
        raise QavizError(f"The {role} is empty.")
    else:
        return
    raise QavizError(
        f"The {role} has {size}, and the limit is {limit:,} tokens (words and punctuation marks)."
    )
