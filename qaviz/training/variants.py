"""New questions made by altering real ones. A teacher decides what, if anything, answers them.

Here a token is twice its word's number, plus 1 if a space comes before it.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import chain, pairwise
from random import Random

import numpy as np
import torch

from qaviz.data.corpus import Corpus, Texts
from qaviz.data.vectors import WordVectors

Tokens = list[int]

COMMON_WORDS = 60  # These are too slight to swap.
NEIGHBOURS = 8
NEIGHBOUR_CHOICES = 30_000  # the commonest words
NEARBY_PASSAGES = 2  # in file order, so mostly of the same article


def with_variants(corpus: Corpus, vectors: WordVectors, count: int, device: torch.device) -> Corpus:
    """`corpus`, followed by `count` more questions. Each real one is altered in turn."""
    alter, asked = _Alterations(corpus, vectors, device), _tokens(corpus.questions)
    passage_of = corpus.passage_of.tolist()
    for number in range(count):
        question, passage = alter(asked[number % len(corpus)], passage_of[number % len(corpus)])
        asked.append(question)
        passage_of.append(passage)
    words, spaced = np.divmod(np.fromiter(chain.from_iterable(asked), np.int64), 2)
    questions = Texts.from_spacing(words, spaced, np.cumsum([0, *map(len, asked)]), corpus.words)
    return replace(corpus, questions=questions, passage_of=np.array(passage_of))


class _Alterations:
    def __init__(self, corpus: Corpus, vectors: WordVectors, device: torch.device) -> None:
        self._random = Random(0)
        self._passages, self._questions = _tokens(corpus.passages), _tokens(corpus.questions)
        self._asked_of = defaultdict(list)
        for question, passage in zip(self._questions, corpus.passage_of.tolist(), strict=True):
            self._asked_of[passage].append(question)
        used = np.append(corpus.passages.words, corpus.questions.words)
        by_count = np.argsort(-np.bincount(used, minlength=len(corpus.words)), kind="stable")
        self._kinds = [_kind(word) for word in corpus.words]
        for word in by_count[: min(COMMON_WORDS, len(by_count) // 10)]:
            self._kinds[word] = 0
        self._neighbours = _neighbours(corpus, vectors, self._kinds, by_count.tolist(), device)
        shares = {self._similar: 5, self._borrowed: 4, self._spliced: 3, self._recited: 4}
        shares |= {self._shortened: 2}
        self._ways = [way for way, share in shares.items() for _ in range(share)]

    def __call__(self, question: Tokens, passage: int) -> tuple[Tokens, int]:
        if self._random.random() < 0.1:  # The same question, of a passage nearby.
            step = self._random.randint(1, NEARBY_PASSAGES) * self._random.choice((-1, 1))
            return question, (passage + step) % len(self._passages)
        return self._random.choice(self._ways)(question, passage), passage

    def _similar(self, question: Tokens, passage: int) -> Tokens:
        """A word or two become ones of like meaning: synonyms, opposites, other numbers."""
        altered, places = list(question), self._content(question)
        for place in self._random.sample(places, min(len(places), self._random.randint(1, 2))):
            word, spaced = divmod(question[place], 2)
            altered[place] = 2 * self._random.choice(self._neighbours[word]) + spaced
        return altered

    def _borrowed(self, question: Tokens, passage: int) -> Tokens:
        """A name, a number or a phrase becomes another of its kind from the passage."""
        if not (places := self._content(question)):
            return question
        start, end = self._run(question, self._random.choice(places))
        text, kinds, kind = self._passages[passage], self._kinds, self._kinds[question[start] // 2]
        if not (alike := [place for place, token in enumerate(text) if kinds[token // 2] == kind]):
            return self._similar(question, passage)
        first, last = self._run(text, self._random.choice(alike))
        return _joined(question[:start], text[first:last]) + question[end:]

    def _spliced(self, question: Tokens, passage: int) -> Tokens:
        """It ends as another question on the passage does."""
        other = self._random.choice(self._asked_of[passage])
        head = question[: self._random.randint(1, max(1, len(question) * 2 // 3))]
        return _joined(head, other[self._random.randint(0, len(other) * 2 // 3) :])

    def _recited(self, question: Tokens, passage: int) -> Tokens:
        """It opens as before, then quotes the passage, so it asks about what nobody asked."""
        text = self._passages[passage]
        start = self._random.randrange(max(1, len(text) - 4))
        quoted = text[start : start + self._random.randint(4, 10)]
        return _joined(question[: self._random.randint(1, 3)], quoted) + question[-1:]

    def _shortened(self, question: Tokens, passage: int) -> Tokens:
        start = self._random.randint(1, max(1, len(question) - 2))
        return question[:start] + question[start:-1][self._random.randint(1, 3) :] + question[-1:]

    def _content(self, question: Tokens) -> list[int]:
        return [place for place in range(1, len(question)) if self._kinds[question[place] // 2]]

    def _run(self, text: Tokens, place: int) -> tuple[int, int]:
        """Up to three words of one kind, around `place`."""
        kind, start, end = self._kinds[text[place] // 2], place, place + 1
        while start > max(1, place - 1) and self._kinds[text[start - 1] // 2] == kind:
            start -= 1
        while end < min(len(text), start + 3) and self._kinds[text[end] // 2] == kind:
            end += 1
        return start, end


def _tokens(texts: Texts) -> list[Tokens]:
    tokens = (2 * texts.words + texts.spaced).tolist()
    return [tokens[start:end] for start, end in pairwise(texts.bounds.tolist())]


def _joined(head: Tokens, tail: Tokens) -> Tokens:
    return [*head, tail[0] | 1, *tail[1:]]


def _kind(word: str) -> int:
    """1 for a number, 2 for a name, 3 for another word, and otherwise 0."""
    first = word[:1]
    return 1 if first.isdigit() else 2 if first.isupper() else 3 if first.isalpha() else 0


def _neighbours(
    corpus: Corpus,
    vectors: WordVectors,
    kinds: list[int],
    by_count: list[int],
    device: torch.device,
) -> dict[int, list[int]]:
    """For each question word, the words of its kind whose vectors are nearest."""
    table = torch.nn.functional.normalize(torch.from_numpy(vectors.lookup(corpus.words))).to(device)
    asked = np.unique(corpus.questions.words).tolist()
    found: dict[int, list[int]] = {}
    for kind in (1, 2, 3):
        words = [word for word in asked if kinds[word] == kind]
        choices = np.array([word for word in by_count if kinds[word] == kind][:NEIGHBOUR_CHOICES])
        candidates = table[choices]
        for first in range(0, len(words), 2048):
            cosines = table[words[first : first + 2048]] @ candidates.T
            cosines[cosines > 0.999] = -1  # the word itself
            nearest = cosines.topk(min(NEIGHBOURS, len(choices))).indices.cpu().numpy()
            found |= dict(zip(words[first : first + 2048], choices[nearest].tolist(), strict=True))
    return found
