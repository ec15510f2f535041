"""What a diagnosis holds, and the names that it uses."""

from collections.abc import Sequence
from dataclasses import dataclass

from qaviz.data.examples import Edit, Gold, Span

OUTCOMES = {
    "partial_overlap": "The prediction shares part of a gold answer's span.",
    "wrong_span": "The prediction stands apart from every gold answer.",
    "abstained": "The model gave no answer to a question that has one.",
    "answered_unanswerable": "The model gave an answer to a question that has none.",
}

CATEGORIES = {
    "incomplete_span": "The model found the right place but dropped some of the answer's words.",
    "overlong_span": "The model found the whole answer but took extra words with it.",
    "semantic_relation": (
        "The question and the passage name the same thing in different words, "
        "and the model did not connect them."
    ),
    "attention_confusion": (
        "The model was drawn by matching words and overlooked a deciding number, name, negation "
        "or opposite, or picked a similar phrase nearby."
    ),
    "missed_answer": "The model abstained although the passage answers in the question's wording.",
    "unsupported_answer": "The model answered a question about something the passage leaves out.",
    "other": "No single cause shows in the text, or the prediction may be right in another form.",
}


@dataclass(frozen=True, slots=True)
class Finding:
    """What a rule or a learned model concludes."""

    category: str
    evidence: str
    passage_marks: Sequence[Span] = ()
    question_marks: Sequence[Span] = ()
    subtype: str = ""
    question_edits: tuple[Edit, ...] = ()
    confidence: float | None = None
    unsure: bool = False


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """One wrong answer. The marks are the words to blame, which `evidence` is about.

    `question_edits` puts the passage's word for the question's, where `evidence` names the two.
    `confidence` is the chance that the category and subtype are right, where a learned model
    decided. If `unsure`, they are only the best guess, and `evidence` says so.
    """

    outcome: str
    category: str
    subtype: str
    evidence: str
    gold: Gold | None
    predicted: Span | None
    passage_marks: tuple[Span, ...]
    question_marks: tuple[Span, ...]
    question_edits: tuple[Edit, ...] = ()
    confidence: float | None = None
    unsure: bool = False
