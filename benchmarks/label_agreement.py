"""How often a diagnosis from the text alone agrees with labelled causes."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

import qaviz
from qaviz.analysis.diagnosis import Diagnosis, diagnose
from qaviz.analysis.diagnosis.questions import Question
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples, read_predictions
from qaviz.files import read_json
from qaviz.locations import TRAINED
from tools.causes import read_causes, read_rationales

Row = tuple[str, int, int]  # what is counted, hits, total


def rows(data_folder: Path) -> list[Row]:
    examples = read_dev(data_folder)
    return [
        cause_agreement(data_folder, diagnose_unanswerable(data_folder, examples, "hybrid")),
        category_agreement(data_folder, examples),
    ]


def read_dev(data_folder: Path) -> dict[str, Example]:
    return {example.id: example for example in read_examples(data_folder / "dev-v2.0.json")}


def predictions_of(system: str, data_folder: Path, examples: dict[str, Example]) -> dict[str, str]:
    """The texts alone, of a shipped model or of a leaderboard file."""
    if (TRAINED / system).is_dir():
        return qaviz.evaluate(system, data_folder / "dev-v2.0.json").predictions
    path = data_folder / "predictions" / f"v2.0-{system}.json"
    return {key: each.text for key, each in read_predictions(path, [*examples.values()]).items()}


def diagnose_unanswerable(
    data_folder: Path, examples: dict[str, Example], system: str
) -> dict[str, Diagnosis]:
    """Of each question that SQuAD2-CR labels and `system` answered."""
    predictions = predictions_of(system, data_folder, examples)
    labelled = read_causes(data_folder / "causes" / "dev-half.tsv")
    return {
        key: diagnose(examples[key], predictions[key]) for key in labelled if predictions.get(key)
    }


def cause_agreement(data_folder: Path, found: dict[str, Diagnosis]) -> Row:
    causes = read_causes(data_folder / "causes" / "dev-half.tsv")
    hits = sum(causes[key] == (each.category, each.subtype) for key, each in found.items())
    return "Agreement with SQuAD2-CR, from predictions alone", hits, len(found)


def category_agreement(data_folder: Path, examples: dict[str, Example]) -> Row:
    labels = read_json(data_folder / "error-labels.json")
    predictions = predictions_of("bidaf-elmo", data_folder, examples)
    hits = sum(diagnose(examples[key], predictions[key]).category == labels[key] for key in labels)
    return "Agreement with held-out model-labelled categories", hits, len(labels)


def details(data_folder: Path, examples: dict[str, Example], system: str) -> Iterator[str]:
    """Against SQuAD2-CR: accuracy, calibration, and whether blame falls in the rationale."""
    found = diagnose_unanswerable(data_folder, examples, system)
    causes = read_causes(data_folder / "causes" / "dev-half.tsv")
    rationales = read_rationales(data_folder / "causes" / "rationales-dev-half.tsv", examples)
    right = {key: causes[key] == (each.category, each.subtype) for key, each in found.items()}
    yield _share("Category and subtype", right.values())
    yield _share("Category", (causes[key][0] == each.category for key, each in found.items()))
    yield _share("The sure ones", (right[key] for key in found if not found[key].unsure))
    stated = pd.DataFrame(
        [(each.confidence, right[key]) for key, each in found.items()],
        columns=["confidence", "right"],
    ).dropna()
    gaps = (stated.confidence - stated.right).groupby(stated.confidence // 0.1).sum()
    yield f"Mean confidence: {stated.confidence.mean():.1%}"
    yield f"Expected calibration error: {gaps.abs().sum() / len(stated):.1%}"
    marked = [key for key in found if key in rationales]
    blamed = {key: found[key].question_marks for key in marked}
    keys = {key: [w.span for w in Question(examples[key].question).key_words] for key in marked}
    for label, spans in ("Blamed words", blamed), ("All key words", keys):
        inside = (any(map(span.overlaps, rationales[key])) for key in spans for span in spans[key])
        yield _share(f"{label} inside the rationale", inside)


def _share(label: str, hits: Iterable[bool]) -> str:
    counted = list(hits)
    return _line(label, sum(counted), len(counted))


def _line(label: str, hits: int, total: int) -> str:
    return f"{label}: {hits / max(1, total):.1%} ({hits} of {total})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, metavar="DATA_FOLDER")
    data_folder = parser.parse_args().data_folder
    for row in rows(data_folder):
        print(_line(*row))
    examples = read_dev(data_folder)
    for system in "hybrid", "bert", "bidaf-elmo":
        print(
            f"\nSQuAD2-CR, where {system} answered",
            *details(data_folder, examples, system),
            sep="\n  ",
        )


if __name__ == "__main__":
    main()
