"""One wrong answer, and the sentences of its passage that a search looks at."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.diagnosis.questions import Question
from qaviz.analysis.diagnosis.words import Word, content, split_words
from qaviz.data.examples import Example, Span
from qaviz.data.sentences import sentence_spans
from qaviz.readers.answer import Prediction

CONTROLS = 3
MIN_CONTROLS = 2
MAX_SENTENCE_WORDS = 120  # a longer one is cut into parts
EXCERPT_WORDS = 500

Words = Sequence[Word]


class Case:
    def __init__(self, example: Example, prediction: Prediction) -> None:
        self.example, self.prediction = example, prediction
        self.passage, self.question = read_passage(example.passage), Question(example.question)
        self.key_stems = stems_of(content(self.question.words))
        self.golds = example.gold_spans
        self.gold_stems = stems_of(w for text in example.gold_texts for w in words_of(text))
        # What the model said or, if it abstained, would have said.
        self.best = prediction.span or next((each.span for each in prediction.candidates), None)
        self.best_words = self.passage.words_in(self.best) if self.best else ()
        self.sentences = list(self._all_sentences())
        self.is_long = len(self.passage.words) > EXCERPT_WORDS
        if self.is_long:
            self.sentences = self._excerpt()
        self.words = tuple(word for words in self.sentences for word in words)
        self.gold_sentences = [s for s in self.sentences if self.is_at_gold(span_of(s))]
        self.gold_sentence = max(self.gold_sentences, key=self.echoes, default=())

    @property
    def asking(self) -> list[Word]:
        """In "how cold" and "what kind of", the second word asks, and must stay as it is."""
        words = self.question.words
        found = [word for before, word in pairwise(words) if before.stem == "how"]
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            found += [word] if before.stem in ("what", "which") and after.stem == "of" else []
        return found

    def chance(self) -> random.Random:
        """The same draws each time, whatever else is being searched."""
        return random.Random(self.example.question.encode(errors="replace"))

    def is_at_gold(self, span: Span) -> bool:
        return any(map(span.overlaps, self.golds))

    def is_at_best(self, span: Span) -> bool:
        return self.best is not None and span.overlaps(self.best)

    def echoes(self, words: Words) -> int:
        """How many of the question's key words are among `words`."""
        return len(self.key_stems & stems_of(words))

    def missing_from(self, sentence: Words) -> list[Word]:
        """The question's key words that `sentence` has in no form."""
        stated = stems_of(sentence)
        return [word for word in content(self.question.words) if word.stem not in stated]

    def unasked(self, words: Iterable[Word]) -> list[Word]:
        """The words that can go into the question: new to it, and not the gold answer's."""
        taken = self.key_stems | self.gold_stems
        return [word for word in content(words) if word.stem not in taken]

    def _all_sentences(self) -> Iterator[Words]:
        for span in sentence_spans(self.example.passage):
            words = self.passage.words_in(span)
            for first in range(0, len(words), MAX_SENTENCE_WORDS):
                yield words[first : first + MAX_SENTENCE_WORDS]

    def _excerpt(self) -> list[Words]:
        """The sentences that matter most, in order."""
        anchors = [*self.golds[:1], *filter(None, [self.best])]

        def relevance(words: Words) -> tuple[bool, int, int]:
            span = span_of(words)
            distance = min((abs(span.start - anchor.start) for anchor in anchors), default=0)
            return any(map(span.overlaps, anchors)), self.echoes(words), -distance

        kept: list[Words] = []
        for words in sorted(self.sentences, key=relevance, reverse=True):
            if sum(map(len, kept)) + len(words) > EXCERPT_WORDS:
                break
            kept.append(words)
        return sorted(kept, key=lambda words: words[0].start)


def span_of(words: Words) -> Span:
    return Span(words[0].start, words[-1].end)


def stems_of(words: Iterable[Word]) -> set[str]:
    return {word.stem for word in words}


def words_of(text: str) -> Words:
    return split_words(text, Span(0, len(text)))
