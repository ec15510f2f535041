"""How often a diagnosis from the text alone agrees with labelled causes."""

import argparse
from pathlib import Path

from qaviz.analysis.diagnosis import Diagnosis, diagnose
from qaviz.analysis.runs import load_run, predicted_text
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples, read_predictions
from qaviz.files import read_json
from qaviz.locations import TRAINED
from tools.causes import read_causes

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
        run = load_run(TRAINED / system / "runs" / "dev-v2.0.parquet").to_dict("records")
        return {row["id"]: predicted_text(row, examples[row["id"]]) for row in run}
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, metavar="DATA_FOLDER")
    for label, hits, total in rows(parser.parse_args().data_folder):
        print(f"{label}: {hits / total:.1%} ({hits} of {total})")


if __name__ == "__main__":
    main()
