"""Training data, tokenised once. Loading it needs neither spaCy nor the source files."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from qaviz.data.arrays import Array, open_arrays, pack, save_arrays, unpack
from qaviz.data.corpus import Corpus
from qaviz.data.examples import Example
from qaviz.data.halves import half_of, is_squad_dev_passage, passage_checksum
from qaviz.data.sentences import sentence_spans
from qaviz.data.tokens import has_tokens
from qaviz.data.vectors import WordVectors, find_vectors, keep_vectors
from qaviz.exceptions import QavizError
from qaviz.models.decoding import token_range

FORMAT = 1
TRAIN_FILE = "train.safetensors"
DEV_FILE = "dev.safetensors"

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class TeacherLogits:
    """Where a teacher would start and end each answer: its likeliest few positions."""

    positions: Array  # [questions, 2, few]; 0 is the no-answer slot, which is always first
    scores: Array  # [questions, 2, few], logits
    generated: Array  # [questions], true where the question is made up and the answer the teacher's


@dataclass(frozen=True, eq=False)
class TrainingSet:
    corpus: Corpus
    answers: Array  # [questions, 2], first and last token; -1 when unanswerable
    focus: Array  # [questions, 2], the token range that a cropped passage must keep
    teacher_logits: TeacherLogits | None = None


@dataclass(frozen=True, eq=False)
class DevSet:
    corpus: Corpus
    answers: Array
    passages: list[str]
    golds: list[list[str]]


@dataclass(frozen=True, eq=False)
class Prepared:
    train: TrainingSet
    dev: DevSet
    vectors: WordVectors

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(self.vectors.fingerprint.encode())
        for part in (self.train, self.dev):
            for array in (part.corpus.passages.words, part.corpus.questions.words, part.answers):
                digest.update(array.tobytes())
        if self.train.teacher_logits:
            digest.update(self.train.teacher_logits.scores.tobytes())
        return digest.hexdigest()[:16]

    def save(self, folder: Path) -> None:
        train, dev = self.train, self.dev
        labels = {"answers": train.answers, "focus": train.focus}
        labels |= vars(train.teacher_logits) if train.teacher_logits else {}
        save_arrays(folder / TRAIN_FILE, train.corpus.to_arrays() | labels, FORMAT)
        labels = {"answers": dev.answers, "text": pack([dev.passages, dev.golds])}
        table = {"vectors": pack(self.vectors.fingerprint)}
        save_arrays(folder / DEV_FILE, dev.corpus.to_arrays() | labels | table, FORMAT)
        keep_vectors(self.vectors, folder)

    @classmethod
    def load(cls, folder: Path) -> "Prepared":
        if not (folder / TRAIN_FILE).is_file():
            raise QavizError(f"{folder} holds no prepared data. Run `qaviz prepare` first.")
        with open_arrays(folder / TRAIN_FILE, FORMAT) as arrays:
            stored = [arrays[field.name] for field in fields(TeacherLogits) if field.name in arrays]
            labels = arrays["answers"], arrays["focus"], TeacherLogits(*stored) if stored else None
            train = TrainingSet(Corpus.from_arrays(arrays), *labels)
        with open_arrays(folder / DEV_FILE, FORMAT) as arrays:
            dev = DevSet(Corpus.from_arrays(arrays), arrays["answers"], *unpack(arrays["text"]))
            return cls(train, dev, find_vectors(unpack(arrays["vectors"]), folder))


def prepare(train: Sequence[Example], dev: Sequence[Example], vectors: WordVectors) -> Prepared:
    train = _usable(_without_dev_passages(train, dev), "training")
    corpus = Corpus.encode(train)
    answers = _answer_tokens(train, corpus)
    training_set = TrainingSet(corpus, answers, _focus(train, corpus, answers))
    return Prepared(training_set, prepare_dev(dev), vectors)


def prepare_dev(dev: Sequence[Example]) -> DevSet:
    """The questions to tune on. Those on passages of SQuAD's test half never are."""
    dev = _usable([example for example in dev if half_of(example.passage) != "test"], "dev")
    corpus = Corpus.encode(dev)
    passages = list(dict.fromkeys(example.passage for example in dev))
    golds = [example.gold_texts for example in dev]
    return DevSet(corpus, _answer_tokens(dev, corpus), passages, golds)


def _without_dev_passages(train: Sequence[Example], dev: Sequence[Example]) -> list[Example]:
    held_out = set(map(passage_checksum, {example.passage for example in dev}))
    allowed = {
        passage
        for passage in {example.passage for example in train}
        if not is_squad_dev_passage(passage) and passage_checksum(passage) not in held_out
    }
    kept = [example for example in train if example.passage in allowed]
    if dropped := len(train) - len(kept):
        log.warning("Left out %d training questions on dev passages.", dropped)
    return kept


def _usable(examples: Sequence[Example], role: str) -> list[Example]:
    kept = [
        example
        for example in examples
        if has_tokens(example.passage)
        and has_tokens(example.question)
        and (not example.answers or any(gold.span for gold in example.answers))
    ]
    if dropped := len(examples) - len(kept):
        log.warning("Left out %d %s questions with no text or a misplaced answer.", dropped, role)
    if not kept:
        raise QavizError(f"No {role} questions are left to use.")
    return kept


def _answer_tokens(examples: Sequence[Example], corpus: Corpus) -> Array:
    answers = np.full((len(examples), 2), -1, np.int64)
    for row, example in enumerate(examples):
        if span := next((gold.span for gold in example.answers if gold.span), None):
            answers[row] = token_range(span, corpus.passages.offsets_of(corpus.passage_of[row]))
    return answers


def _focus(examples: Sequence[Example], corpus: Corpus, answers: Array) -> Array:
    """The answer's sentences or, with no answer, the sentence most like the question."""
    _, folded = np.unique([word.lower() for word in corpus.words], return_inverse=True)
    counts = np.bincount(folded[corpus.passages.words], minlength=len(folded))
    rarity = np.log(counts.sum() / (counts + 1))
    sentence_bounds: dict[int, Array] = {}
    focus = np.empty_like(answers)
    for row, (example, passage) in enumerate(zip(examples, corpus.passage_of, strict=True)):
        if passage not in sentence_bounds:
            starts = [0] + [span.end for span in sentence_spans(example.passage)]
            token_starts = corpus.passages.offsets_of(passage)[:, 0]
            sentence_bounds[passage] = np.unique(token_starts.searchsorted(starts))
        bounds = sentence_bounds[passage]
        if answers[row, 0] >= 0:
            first, last = bounds.searchsorted(answers[row], "right") - 1
        else:
            asked = np.unique(folded[corpus.questions.words_of(row)])
            matches = folded[corpus.passages.words_of(passage)][:, None] == asked
            first = last = (np.logical_or.reduceat(matches, bounds[:-1]) @ rarity[asked]).argmax()
        focus[row] = bounds[first], bounds[last + 1]
    return focus
