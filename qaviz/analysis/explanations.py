"""A diagnosis and its experiment as one cell of a run, which holds none of the data's text.

Whatever the evidence quotes from the example is kept as offsets, so that shipped runs can hold it.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from qaviz.analysis.diagnosis import Diagnosis
from qaviz.analysis.experiments import Experiment, Untested
from qaviz.data.examples import Edit, Example, Span

EXPERIMENT, TEXT = "experiment", "text"
_QUOTATION = re.compile(r"(?<=“)([^“”]+?)(?=…?[“”])")


@dataclass(frozen=True)
class Explanation:
    """`experiment` is None where none was run."""

    diagnosis: Diagnosis
    experiment: Experiment | Untested | None = None

    @property
    def basis(self) -> str:
        return EXPERIMENT if isinstance(self.experiment, Experiment) else TEXT

    @property
    def where(self) -> list[dict[str, Any]]:
        """What the experiment changed, or else the words blamed."""
        found, shown = self.diagnosis, self.experiment
        marks = {"passage": found.passage_marks, "question": found.question_marks}
        if isinstance(shown, Experiment) and not shown.passage_edits:
            del marks["passage"]  # Those only show where the question's new words are from.
        return [
            {"in": text, "start": span.start, "end": span.end}
            for text, spans in marks.items()
            for span in spans
        ]

    def tested(self, found: Experiment | Untested, example: Example) -> "Explanation":
        """What an experiment shows takes the place of what the text suggested."""
        if isinstance(found, Untested):
            return replace(self, experiment=found)
        near = (self.diagnosis.gold and self.diagnosis.gold.span) or self.diagnosis.predicted
        taken = (
            _nearest(edit.text.strip(), example.passage, near) for edit in found.question_edits
        )
        shown = replace(
            self.diagnosis,
            category=found.category,
            subtype=found.subtype,
            evidence=found.evidence,
            passage_marks=tuple(edit.span for edit in found.passage_edits)
            or tuple(filter(None, taken)),
            question_marks=tuple(edit.span for edit in found.question_edits),
            question_edits=found.question_edits,
            confidence=None,
            unsure=False,
        )
        return Explanation(shown, found)

    def columns(self, example: Example) -> dict[str, Any]:
        """Its cells in a run."""
        found, tried, source = self.diagnosis, self.experiment, _quotable(example)
        cell: list[Any] = [
            _unquoted(found.evidence, source),
            _flat([found.gold.span if found.gold else None]),
            _flat(found.passage_marks),
            _flat(found.question_marks),
            [[*_flat([e.span]), _pointed(e.text, source)] for e in found.question_edits],
            found.confidence and round(found.confidence, 2),
        ]
        if isinstance(tried, Untested):
            cell += [tried.reason, tried.tried]
        elif tried:
            golds = tried.gold_before, tried.gold_after, tried.gold_control
            texts = [_pointed(edit.text, source) for edit in tried.passage_edits]
            cell += [texts, _flat([tried.after]), tried.controls, *(round(p, 3) for p in golds)]
        return {
            "outcome": found.outcome,
            "category": found.category,
            "subtype": found.subtype,
            "basis": self.basis,
            "unsure": found.unsure,
            "is_tested": tried is not None,
            "explanation": json.dumps(cell, ensure_ascii=False, separators=(",", ":")),
        }

    @classmethod
    def from_row(
        cls, row: Mapping[str, Any], example: Example, predicted: Span | None
    ) -> "Explanation":
        source = _quotable(example)
        evidence, gold, in_passage, in_question, edits, confidence, *tried = json.loads(
            row["explanation"]
        )
        [gold_span] = _spans(gold) or [None]
        found = Diagnosis(
            outcome=row["outcome"],
            category=row.get("rule_category", row["category"]),
            subtype=row["subtype"],
            evidence="".join(_text(piece, source) for piece in evidence),
            gold=next((each for each in example.answers if each.span == gold_span), None),
            predicted=predicted,
            passage_marks=_spans(in_passage),
            question_marks=_spans(in_question),
            question_edits=tuple(
                Edit(Span(at, at + length), _text(text, source)) for at, length, text in edits
            ),
            confidence=confidence,
            unsure=bool(row["unsure"]),
        )
        if row["basis"] != EXPERIMENT:
            return cls(found, Untested(*tried) if tried else None)
        texts, after, controls, before, changed, control = tried
        changes = zip(found.passage_marks, texts, strict=False)
        shown = Experiment(
            found.category,
            found.subtype,
            tuple(Edit(span, _text(text, source)) for span, text in changes),
            found.question_edits,
            next(iter(_spans(after)), None),
            *(controls, before, changed, control),
            found.evidence,
        )
        return cls(found, shown)


def _nearest(words: str, passage: str, near: Span | None) -> Span | None:
    places = (Span(*each.span()) for each in re.finditer(rf"\b{re.escape(words)}\b", passage))
    return (
        min(places, key=lambda at: abs(at.start - near.start), default=None)
        if words and near
        else None
    )


def _quotable(example: Example) -> str:
    """With single spaces, as quotations have."""
    return " ".join(
        " ".join([example.question, *sorted(example.gold_texts), example.passage]).split()
    )


def _unquoted(evidence: str, source: str) -> list[str | list[int]]:
    pieces = _QUOTATION.split(evidence)
    return [_pointed(piece, source) if number % 2 else piece for number, piece in enumerate(pieces)]


def _pointed(text: str, source: str) -> str | list[int]:
    return [start, len(text)] if text.strip() and (start := source.find(text)) >= 0 else text


def _text(piece: str | list[int], source: str) -> str:
    return piece if isinstance(piece, str) else source[piece[0] : piece[0] + piece[1]]


def _flat(spans: Iterable[Span | None]) -> list[int]:
    return [number for span in spans if span for number in (span.start, span.length)]


def _spans(numbers: list[int]) -> tuple[Span, ...]:
    pairs = zip(numbers[::2], numbers[1::2], strict=True)
    return tuple(Span(start, start + length) for start, length in pairs)
