"""Commands that run a model."""

import json
from collections.abc import Iterator, Sequence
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
    check_output,
    note,
    progress_bar,
)
from qaviz.data.examples import Example
from qaviz.data.squad import read_examples
from qaviz.files import read_text, write_json

if TYPE_CHECKING:
    from qaviz.readers.answer import Prediction
    from qaviz.readers.reader import Reader


def ask(
    model: Model,
    question: str,
    passage: Annotated[Path, typer.Option(help="A UTF-8 text file.")],
    as_json: AsJson = False,
    always_answer: AlwaysAnswer = False,
) -> None:
    """Answer one question. The JSON holds the attention too."""
    text = read_text(passage)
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


def predict(
    model: Model,
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The JSON file to write.")],
    always_answer: AlwaysAnswer = False,
    device: Device = "auto",
) -> None:
    """Answer a data file's questions, as an {id: text} file."""
    check_output(output, data)
    examples = read_examples(data)
    predicted = _predicted(qaviz.load(model, device), examples, always_answer)
    texts = {example.id: prediction.text_in(example.passage) for example, prediction in predicted}
    write_json(output, {example.id: texts[example.id] for example in examples})
    note(f"Wrote {len(texts):,} predictions to {output}")


def record(model: Model, device: Device = "auto") -> None:
    """Store a model's results, for Errors and Compare."""
    from qaviz.analysis.runs import make_run, run_path, save_run
    from qaviz.data.datasets import DATASETS, dataset_path
    from qaviz.data.model_folder import find_model

    reader = qaviz.load(model, device)
    for dataset in DATASETS:
        if source := dataset_path(dataset):
            examples = read_examples(source, need_answers=True)
            path = run_path(find_model(model), dataset)
            save_run(make_run(examples, _predicted(reader, examples)), path)
            print(path)
        else:
            note(f"Skipped {dataset}: run `qaviz download`, then this command again.")


def _predicted(
    reader: "Reader", examples: Sequence[Example], always_answer: bool = False
) -> Iterator[tuple[Example, "Prediction"]]:
    with progress_bar() as bar:
        predicted = reader.predict(examples, always_answer=always_answer)
        yield from bar.track(predicted, len(examples), description="Answering")
