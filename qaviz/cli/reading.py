"""Commands that run a model."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

import qaviz
from qaviz.cli.common import (
    AlwaysAnswer,
    AsJson,
    Data,
    Device,
    Model,
    Passage,
    check_output,
    note,
    progress,
)
from qaviz.data.datasets import BUILT_IN, dataset_path, find_data, known_dataset
from qaviz.data.examples import Example, Span
from qaviz.data.formats import read_examples
from qaviz.data.journal import Row, resumable
from qaviz.data.models import add_model, model_version
from qaviz.data.sentences import sentences_around
from qaviz.exceptions import QavizError
from qaviz.files import write_bytes, write_json
from qaviz.readers.limits import check_examples, read_passage


def ask(
    model: Model,
    question: str,
    passage: Passage,
    as_json: AsJson = False,
    always_answer: AlwaysAnswer = False,
) -> None:
    """Answer one question. The JSON holds the attention too."""
    text = read_passage(passage, question)
    answer = qaviz.load(model).answer(text, question, always_answer=always_answer)
    if as_json:
        print(json.dumps(answer.to_json()))
    elif answer.span:
        print(answer.text)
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
) -> None:
    """Draw one attention map, or save it as arrays."""
    from qaviz.figures import paper
    from qaviz.figures.grids import grids
    from qaviz.readers.answer import is_among

    check_output(output, passage)
    if (kind := output.suffix.lower()[1:]) not in (*paper.IMAGE_FORMATS, "npz"):
        raise QavizError(f"{output} must end in .png, .svg, .pdf or .npz.")
    text = read_passage(passage, question)
    answer = qaviz.load(model).answer(text, question)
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
        part = sentences_around(answer.candidates[0].span, text) if zoom else None
        shown = grids({model: answer}, name, zoom=part, column_zoom=part, head=head)
        write_bytes(output, paper.heatmap_file(shown, kind))
    if len(answer.windows) > 1:
        note(
            f"This is the answer's window: characters {answer.window.start:,} to "
            f"{answer.window.end:,}."
        )
    note(f"Wrote {output}")


def predict(
    model: Model,
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The JSON file to write.")],
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
) -> None:
    """Answer a data file's questions, as an {id: text} file. Run it again to resume."""
    check_output(output, find_data(data))
    examples = read_examples(find_data(data))
    check_examples(examples)  # Before the wait for a model.
    reader = qaviz.load(model, device)

    def work(left: Sequence[Example]) -> Iterator[Row]:
        for example, prediction in reader.predict(left, always_answer=always_answer):
            span = prediction.span or Span(0, 0)
            yield {"id": example.id, "start": span.start, "end": span.end}

    job = f"predict {always_answer} {model_version(model)}"
    with progress("Answering") as report, resumable(job, examples, work, report) as rows:
        pairs = zip(examples, rows, strict=True)
        write_json(output, {e.id: e.passage[row["start"] : row["end"]] for e, row in pairs})
    note(f"Wrote {len(rows):,} predictions to {output}")


def record(
    model: Model,
    data: Annotated[
        list[str] | None, typer.Option(help="A data set's name. Default: dev-v2.0 and sample.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Store a model's results, for Errors and Compare. Run it again to resume."""
    from qaviz.analysis import recording, store
    from qaviz.readers.ensemble import Ensemble

    chosen = list(map(known_dataset, data or BUILT_IN))
    reader = qaviz.load(model, device)
    name = add_model(model, store.system_names())
    for dataset in chosen:
        if not data and not dataset_path(dataset):
            note(f"Skipped {dataset}: run `qaviz download`, then this command again.")
            continue
        with progress("Answering") as report:
            path = recording.record_answers(reader, name, dataset, report)
        if isinstance(reader, Ensemble) and len(reader.members) == 2:
            with progress("Trying every share") as report:
                recording.record_shares(reader, name, dataset, report)
        print(path)
