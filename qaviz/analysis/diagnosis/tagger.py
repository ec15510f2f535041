"""The networks that say why a question is unanswerable, and in which word. They run in NumPy."""

from functools import cache
from typing import NamedTuple

import numpy as np

from qaviz.analysis.diagnosis.meaning import Link, directions, link_words, opposites
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.words import Kind, Word, content, negations, stems
from qaviz.data.arrays import Array, open_arrays
from qaviz.data.examples import Span
from qaviz.data.vectors import shipped_vectors
from qaviz.locations import TRAINED

FORMAT = 1
WEIGHTS = TRAINED / "tagger" / "weights.safetensors"
# The category and subtype of each output.
CAUSES = (
    ("attention_confusion", "entity"),
    ("attention_confusion", "number_or_date"),
    ("attention_confusion", "negation"),
    ("attention_confusion", "antonym"),
    ("attention_confusion", "mutual_exclusion"),
    ("unsupported_answer", ""),
)
_KINDS = tuple(Kind)


class Inputs(NamedTuple):
    """Each word of a question has a row of `features` and, if the sentence lacks it, a link."""

    match: Match
    words: tuple[Word, ...]
    links: list[Link | None]
    features: Array

    def vectors(self) -> Array:
        """[2, words, size]: each word's and its counterpart's, which is zero if it has none."""
        linked = {row: link.stated.text for row, link in enumerate(self.links) if link}
        found = directions([*(word.text for word in self.words), *linked.values()])
        both = np.zeros((2, len(self.words), found.shape[1]), np.float32)
        both[0], both[1, list(linked)] = found[: len(self.words)], found[len(self.words) :]
        return both


class Tag(NamedTuple):
    category: str
    subtype: str
    confidence: float
    blame: list[float]  # each word's share


@cache
def shipped_weights() -> dict[str, Array]:
    with open_arrays(WEIGHTS, FORMAT) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}


def tag(inputs: Inputs) -> Tag:
    weights = shipped_weights()
    joint = forward(weights, inputs)
    chances = joint.sum(axis=0)
    best = int(chances.argmax())
    _, confidence = softmax(calibration_features(chances) @ weights["calibration"]).tolist()
    return Tag(*CAUSES[best], confidence, (joint[:, best] / chances[best]).tolist())


def forward(weights: dict[str, Array], inputs: Inputs) -> Array:
    """[words, causes], summing to 1: the chance that this word brings about this cause.

    Each weight's first axis is the ensemble's members, whose chances are averaged.
    """
    features = inputs.features
    asked, stated = inputs.vectors()[:, None] @ weights["embed"]
    vectors = np.concatenate([asked, asked * features[:, :1], stated], axis=-1)
    hidden = features @ weights["features"] + vectors @ weights["vectors"]
    hidden = np.maximum(hidden + weights["features_bias"], 0)  # [members, words, hidden]
    padded = np.zeros((len(hidden), len(features) + 2, hidden.shape[-1]), np.float32)
    padded[:, 1:-1] = hidden
    windows = np.concatenate([padded[:, :-2], hidden, padded[:, 2:]], axis=-1)
    hidden += np.maximum(windows @ weights["context"] + weights["context_bias"], 0)
    scores = hidden @ weights["output"] + weights["output_bias"]
    joint: Array = softmax(scores.reshape(len(scores), -1)).mean(axis=0)
    return joint.reshape(len(features), len(CAUSES))


def calibration_features(chances: Array) -> Array:
    """Which cause is likeliest, and the log of its chance."""
    return np.append(np.arange(len(CAUSES)) == chances.argmax(), np.log(chances.max()))


def softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Array = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def tagger_inputs(passage: Passage, question: Question, predicted: Span | None) -> Inputs:
    """Against the sentence most like the question. The prediction only settles a tie."""
    answered = predicted and passage.sentence_at(predicted)
    sentence = max(
        passage.sentences,
        key=lambda s: (question.overlap(s.stems), s is answered, len(question.stems & s.stems)),
    )
    match, words = question.match(sentence), question.words
    shared, missing = stems(match.shared), stems(match.missing)
    matched = sentence.stems | shared
    unmatched = [word for word in content(words) if word.stem not in matched]
    links = {
        link.asked.start: link for link in link_words(unmatched, words, match.spare, sentence.words)
    }
    negated, denied = (
        stems(word for _, scope in negations(each) for word in scope)
        for each in (words, sentence.words)
    )
    # What holds for the whole question is repeated in every word's row.
    overall = (
        match.coverage,
        min(len(shared), 8) / 4,
        min(len(missing), 5) / 3,
        min(len(missing - passage.stems), 5) / 3,
        bool(negated),
        not denied.isdisjoint(question.stems),
        any(word.kind is Kind.NUMBER for word in match.spare),
    )
    groups = sentence.stems, passage.stems, shared, missing, negated, denied
    rows = [
        (
            *_link_features(links.get(word.start)),
            *[word.kind is kind for kind in _KINDS],
            *[word.stem in group for group in groups],
            shipped_vectors().knows(word.text),
            bool(opposed := opposites(word)),
            not opposed.isdisjoint(sentence.stems),
            not opposed.isdisjoint(passage.stems),
            *overall,
        )
        for word in words
    ]
    return Inputs(match, words, [links.get(w.start) for w in words], np.array(rows, np.float32))


def _link_features(link: Link | None) -> tuple[float, ...]:
    """The first says whether there is a link, and gates the word's vector in `forward`."""
    if link is None:
        return (0,) * 8
    kinds = [link.stated.kind is kind for kind in (link.asked.kind, Kind.NAME, Kind.NUMBER)]
    return 1, 2 * link.cosine, link.slot / 2, link.is_opposite, link.strength, *kinds
