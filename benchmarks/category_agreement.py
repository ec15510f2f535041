"""How often the error categories agree with a file of `{id: category}` labels."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from qaviz.analysis.diagnosis import CATEGORIES, Diagnosis, diagnose
from qaviz.data.formats import read_examples, read_predictions
from qaviz.files import read_json

USUAL_CATEGORY = {
    "wrong_span": "attention_confusion",
    "abstained": "missed_answer",
    "answered_unanswerable": "attention_confusion",
}


def outcome_only_category(diagnosis: Diagnosis) -> str:
    """The baseline: arithmetic on spans, without reading a word."""
    if diagnosis.outcome in USUAL_CATEGORY:
        return USUAL_CATEGORY[diagnosis.outcome]
    predicted, gold = diagnosis.predicted, diagnosis.gold and diagnosis.gold.span
    assert predicted and gold
    holds_gold = predicted.start <= gold.start and gold.end <= predicted.end
    return "overlong_span" if holds_gold else "incomplete_span"


def agreement(labels: Sequence[str], categories: Sequence[str]) -> str:
    agreed = sum(label == category for label, category in zip(labels, categories, strict=True))
    return f"{agreed / len(labels):.1%} ({agreed} of {len(labels)})"


def confusion_table(labels: Sequence[str], categories: Sequence[str]) -> str:
    """Markdown: a row a label, a column a diagnosed category, and each category's F1."""
    counts = Counter(zip(labels, categories, strict=True))
    rows = [
        ["Label", *(name.split("_")[0] for name in CATEGORIES), "F1"],
        ["---", *["--:"] * (len(CATEGORIES) + 1)],
    ]
    for name in CATEGORIES:
        uses = labels.count(name) + categories.count(name)
        f1 = f"{2 * counts[name, name] / uses:.2f}" if uses else "-"
        rows.append([f"`{name}`", *(str(counts[name, column]) for column in CATEGORIES), f1])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "predictions", "labels"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    paths = parser.parse_args()

    examples = read_examples(paths.data, need_answers=True)
    predictions = read_predictions(paths.predictions, examples)
    label_of = read_json(paths.labels)
    errors = [
        example for example in examples if example.id in label_of and example.id in predictions
    ]
    if not errors or len(errors) < len(label_of):
        parser.error("LABELS must name questions that are in both DATA and PREDICTIONS.")
    labels = [label_of[example.id] for example in errors]
    diagnoses = [diagnose(example, predictions[example.id].text) for example in errors]
    categories = [diagnosis.category for diagnosis in diagnoses]

    print("Agreement:", agreement(labels, categories))
    print("Outcome-only baseline:", agreement(labels, list(map(outcome_only_category, diagnoses))))
    print(f"\n{confusion_table(labels, categories)}")


if __name__ == "__main__":
    main()
