"""What a reader's own attention adds to a diagnosis that was made from the text."""

from collections.abc import Sequence

from qaviz.analysis.diagnosis import Diagnosis
from qaviz.analysis.diagnosis.quoting import quote
from qaviz.data.examples import Span
from qaviz.data.sentences import sentences_around
from qaviz.readers.answer import Answer, TokenAxis


def attention_evidence(found: Diagnosis, answer: Answer) -> str:
    """One sentence; "" if no map bears on it. `answer` is the one that was diagnosed."""
    gold = found.gold.span if found.gold else None
    if gold and not answer.window.holds(gold):
        return "The gold answer is in another window of the passage than the model's best span."
    if gold and found.outcome == "partial_overlap":
        return _at_the_ends(gold, answer)
    if found.subtype != "look_alike" and (link := _between_the_words(found, answer)):
        return link
    return _on_the_sentences(gold, found.predicted, answer) if gold else ""


def _at_the_ends(gold: Span, answer: Answer) -> str:
    heat = answer.attention["pointer"]
    if not (words := heat.column_axis.within(gold)):
        return ""
    start, end = heat.weights[0, words[0]], heat.weights[1, words[-1]]
    return f"The pointers give the gold answer's first word {start:.0%}, and its last {end:.0%}."


def _between_the_words(found: Diagnosis, answer: Answer) -> str:
    if not (heat := answer.attention.get("context_to_question")):
        return ""
    rows = _marked(heat.row_axis, found.passage_marks)
    columns = _marked(heat.column_axis, found.question_marks)
    if not rows or not columns:
        return ""
    row, column = max(((r, c) for r in rows for c in columns), key=lambda cell: heat.weights[cell])
    return (
        f"The passage's {quote(heat.rows[row])} puts {heat.weights[row, column]:.0%} of its "
        f"attention on {quote(heat.columns[column])}; even attention would put "
        f"{1 / len(heat.columns):.0%}."
    )


def _on_the_sentences(gold: Span, predicted: Span | None, answer: Answer) -> str:
    heat = answer.attention.get("self_matching") or answer.attention.get("question_to_context")
    if not heat:
        return ""
    received = heat.weights.mean(axis=0)
    parts = {"the gold answer's sentence": sentences_around(gold, answer.passage)}
    if predicted and not parts["the gold answer's sentence"].overlaps(predicted):
        parts["the prediction's"] = sentences_around(predicted, answer.passage)
    elif predicted:
        parts = {"the gold answer": gold, "the prediction": predicted}
    shares = (
        f"{received[heat.column_axis.within(s)].sum():.0%} is on {n}" for n, s in parts.items()
    )
    return f"Of the attention on the passage, {' and '.join(shares)}."


def _marked(axis: TokenAxis, marks: Sequence[Span]) -> list[int]:
    return [position for span in marks for position in axis.within(span)]
