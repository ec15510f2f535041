"""Words as evidence shows them: quoted in a sentence, and marked in the text."""

from collections.abc import Iterable, Sequence

from qaviz.analysis.diagnosis.words import Word
from qaviz.data.examples import Span

MAX_QUOTE_LENGTH = 80
MAX_LISTED = 4


def quote(text: str) -> str:
    line = " ".join(text.split())
    if len(line) > MAX_QUOTE_LENGTH:
        line = line[: MAX_QUOTE_LENGTH - 1].rstrip() + "…"
    return f"“{line}”"


def listing(words: Sequence[Word], conjunction: str = "and") -> str:
    """The first few distinct words, quoted: “a”, “b” and “c”."""
    *others, last = (quote(word.text) for word in _listed(words))
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def marks(words: Sequence[Word]) -> list[Span]:
    """The spans of the words that `listing` names."""
    return [word.span for word in _listed(words)]


def _listed(words: Iterable[Word]) -> list[Word]:
    first_uses: dict[str, Word] = {}
    for word in words:
        first_uses.setdefault(word.stem, word)
    return list(first_uses.values())[:MAX_LISTED]
