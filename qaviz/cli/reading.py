"""Commands that run a model."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import qaviz
from qaviz.cli.common import (
    AlwaysAnswer,
    AsJson,
    Data,
    Device,
    Model,
    Passage,
    Threshold,
    check_output,
    naming_columns,
    note,
    options_for,
    printable,
)
from qaviz.data.datasets import BUILT_IN, DEV, dataset_path
from qaviz.data.sentences import sentences_around
from qaviz.exceptions import QavizError
from qaviz.files import check_ending, write_bytes

if TYPE_CHECKING:
    from qaviz.readers.answer import Answer


def ask(
    model: Model,
    question: str,
    passage: Passage,
    as_json: AsJson = False,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
) -> None:
    """Answer one question. The JSON holds the attention too."""
    answer = _answer(model, question, passage, threshold, always_answer)
    if as_json:
        print(json.dumps(answer.to_json()))
    elif answer.span:
        print(printable(answer.text))
        note(f"Characters {answer.start} to {answer.end}, confidence {answer.confidence:.0%}.")
    else:
        print("(no answer)")
        note(
            f"The no-answer probability is {answer.no_answer_probability:.0%}, above this model's "
            f"threshold of {answer.threshold:.0%}. Best span: {answer.candidates[0].text}"
        )


def heatmap(
    model: Model,
    question: str,
    passage: Passage,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .png, .svg, .pdf or .npz file.")
    ],
    name: Annotated[
        str, typer.Option("--map", help="Such as self_matching.")
    ] = "context_to_question",
    head: Annotated[str, typer.Option(help="Such as 'right to left' or 'layer 2, head 5'.")] = "",
    zoom: Annotated[bool, typer.Option("--zoom", help="Only the answer's sentence.")] = False,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
) -> None:
    """Draw one attention map, or save it as arrays."""
    from qaviz.figures import paper
    from qaviz.figures.grids import grids
    from qaviz.readers.answer import is_among

    check_output(output, passage)
    kind = check_ending(output, *(f".{each}" for each in (*paper.IMAGE_FORMATS, "npz")))[1:]
    answer = _answer(model, question, passage, threshold, always_answer)
    if not (heat := answer.attention.get(name)):
        raise QavizError(f"{model} has no map {name!r}. It has: {', '.join(answer.attention)}.")
    if not any(is_among(each, head) for each in heat.heads):
        last = list(heat.heads)[-1]
        raise QavizError(
            f"That map has no head {head!r}. "
            + (f"Its last is {last!r}." if last else "It has only one.")
        )
    if kind == "npz":
        write_bytes(output, paper.attention_file({model: answer}, name))
    else:
        part = sentences_around(answer.candidates[0].span, answer.passage) if zoom else None
        shown = grids({model: answer}, name, zoom=part, column_zoom=part, head=head)
        write_bytes(output, paper.heatmap_file(shown, kind))
    if len(answer.windows) > 1:
        note(
            f"This is the answer's window: characters {answer.window.start:,} to "
            f"{answer.window.end:,}."
        )
    note(f"Wrote {output}")


@naming_columns
def predict(
    model: Model,
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The JSON file to write.")],
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """Answer a data file's questions, as an {id: text} file. Run it again to resume."""
    from qaviz.store.models import find_model
    from qaviz.study.answering import write_predictions
    from qaviz.study.provenance import described
    from qaviz.study.systems import System

    check_output(output, data, endings=[".json"])
    with options_for(threshold, always_answer, device) as options:
        questions = qaviz.dataset(data, columns=columns)
        system = System(find_model(model), questions, options)
        count = write_predictions(system, output)
    note(f"Wrote {count:,} predictions to {output}: {described(system.name, system.origin())}")


@naming_columns
def record(
    model: Model,
    data: Annotated[
        list[str] | None,
        typer.Option(help="A data set's name, or a file to import. Default: dev-v2.0 and sample."),
    ] = None,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """Store a model's results, for Errors and Compare. Run it again to resume."""
    from qaviz.study import evaluating

    for name in () if data else BUILT_IN:
        if not dataset_path(name):
            note(f"Skipped {name}: run `qaviz download`, then this command again.")
    with options_for(threshold, always_answer, device) as options:
        chosen = [
            qaviz.dataset(each, columns=columns) for each in data or filter(dataset_path, BUILT_IN)
        ]
        for questions in chosen:
            run = evaluating.record(model, questions, options)
            print(printable(f"{run.name} on {questions.name}"))


@naming_columns
def experiments(
    model: Model,
    data: Annotated[str, typer.Option(help="A data set's name, or a file to import.")] = DEV,
    errors: Annotated[
        int | None, typer.Option(min=0, help="A seeded sample. Default: all.")
    ] = None,
    threshold: Threshold = None,
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
    *,
    columns: dict[str, str],
) -> None:
    """Run the experiments that a model's stored run lacks. Run it again to resume."""
    from qaviz.analysis.remedies import sample_note
    from qaviz.study.evaluating import record_experiments

    with options_for(threshold, always_answer, device) as options:
        run = record_experiments(model, qaviz.dataset(data, columns=columns), options, errors)
    print(sample_note(run.scored_rows()))


def _answer(
    model: str, question: str, passage: Path, threshold: float | None, always_answer: bool
) -> "Answer":
    from qaviz.readers.limits import read_passage
    from qaviz.study.systems import chosen_threshold

    text = read_passage(passage, question)
    reader = qaviz.load(model, threshold=chosen_threshold(threshold, always_answer))
    if reader.assumption:
        note(reader.assumption)
    return reader.answer(text, question)
