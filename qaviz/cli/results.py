"""Commands that score and sort results. None imports torch."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from qaviz import scoring
from qaviz.cli.common import AsJson, Data, Predictions, check_output, note, print_table
from qaviz.data.squad import read_examples, read_predictions
from qaviz.exceptions import QavizError
from qaviz.files import write_json


def models(as_json: AsJson = False) -> None:
    """List the models, with their scores on SQuAD 2.0 dev."""
    from qaviz.analysis.comparison import METRICS, PARTS, part_of, run_scores
    from qaviz.analysis.runs import load_run, run_path
    from qaviz.data.datasets import DEV
    from qaviz.data.model_folder import load_config, model_folders

    listed: list[dict[str, Any]] = []
    for name, folder in model_folders().items():
        try:
            config, path = load_config(folder), run_path(folder, DEV)
            run = load_run(path) if path.exists() else None
        except QavizError as error:
            note(f"Skipped {name}: {error}")
            continue
        scores = {part: {} if run is None else run_scores(part_of(run, part)) for part in PARTS}
        about = {"name": name, "parameters": config.parameters, "threshold": config.threshold}
        listed.append(about | {"scores": scores})
    if as_json:
        print(json.dumps(listed, indent=1))
        return
    columns = [(part, metric) for part in PARTS for metric in METRICS]
    print_table(
        ["Model", "Parameters", *(f"{METRICS[metric]} {part}" for part, metric in columns)],
        (
            [model["name"], model["parameters"]]
            + [model["scores"][part].get(metric) for part, metric in columns]
            for model in listed
        ),
    )


def evaluate(data: Data, predictions: Predictions, as_json: AsJson = False) -> None:
    """Score predictions as SQuAD's official script does."""
    examples = read_examples(data, need_answers=True)
    scores = scoring.evaluate(examples, read_predictions(predictions, examples))
    if as_json:
        print(json.dumps(scores, indent=1))
        return
    print_table(
        ["", "EM", "F1", "Questions"],
        (
            [label, f"{scores[f'{key}exact']:.4f}", f"{scores[f'{key}f1']:.4f}", total]
            for key, label in scoring.GROUPS.items()
            if (total := scores.get(f"{key}total"))
        ),
    )


def errors(
    data: Data,
    predictions: Predictions,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the JSON to this file.")
    ] = None,
) -> None:
    """List every wrong answer with its outcome, category and evidence."""
    from qaviz.analysis.failures import failures_in_file

    if output:
        check_output(output, data, predictions)
    examples = read_examples(data, need_answers=True)
    failures = failures_in_file(examples, read_predictions(predictions, examples))
    listed = [failure.to_json() for failure in failures]
    if output:
        write_json(output, listed)
        note(f"Wrote {len(listed):,} errors to {output}")
    if as_json:
        if not output:
            print(json.dumps(listed, indent=1))
        return
    if not output:
        for error in listed:
            print(error["id"], error["category"], " ".join(error["evidence"].split()), sep="  ")
        print()
    counts = Counter(error["category"] for error in listed).most_common()
    rows = [[category, count, f"{count / len(listed):.0%}"] for category, count in counts]
    print_table(["Category", "Errors", "Share"], rows)
