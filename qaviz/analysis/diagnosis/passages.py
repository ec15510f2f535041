"""A passage cut into sentences and words, once for all of its questions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter

from qaviz.analysis.diagnosis.words import Kind, Word, split_words, stems
from qaviz.data.examples import Span
from qaviz.data.sentences import sentence_spans

# English function words are over a third of English prose, and under a tenth of other languages.
MIN_FUNCTION_SHARE = 0.15

_START, _END = attrgetter("start"), attrgetter("end")


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence's words, and the set of their stems."""

    words: tuple[Word, ...]
    stems: frozenset[str]


class Passage:
    def __init__(self, text: str) -> None:
        self.text = text
        self._sentence_spans = sentence_spans(text)
        sentences = [split_words(text, span) for span in self._sentence_spans]
        self.sentences = [Sentence(words, stems(words)) for words in sentences]
        self.words = tuple(word for words in sentences for word in words)
        self.stems = stems(self.words)

    @cached_property
    def is_english_prose(self) -> bool:
        kinds = [word.kind for word in self.words]
        return kinds.count(Kind.FUNCTION) > MIN_FUNCTION_SHARE * len(kinds)

    def words_in(self, span: Span, margin: int = 0) -> tuple[Word, ...]:
        """The words that `span` touches, and `margin` more on each side."""
        first = bisect_right(self.words, span.start, key=_END)
        stop = bisect_left(self.words, span.end, key=_START)
        return self.words[max(0, first - margin) : stop + margin]

    def lacks(self, words: Iterable[Word]) -> list[Word]:
        """Those of `words` that the passage has in no form."""
        return [word for word in words if word.stem not in self.stems]

    def sentence_at(self, span: Span) -> Sentence:
        """The sentence in which `span` starts."""
        return self.sentences[bisect_right(self._sentence_spans, span.start, key=_START) - 1]


@lru_cache(maxsize=64)
def read_passage(text: str) -> Passage:
    return Passage(text)
