"""Commands that lead from data files to a trained model."""

from pathlib import Path
from typing import Annotated

import typer

from qaviz.cli.common import Device, check_output, note, progress_bar
from qaviz.data.datasets import DEV, TRAIN, dataset_path
from qaviz.data.examples import Example
from qaviz.data.squad import read_examples
from qaviz.exceptions import QavizError
from qaviz.locations import models_folder

PREPARED = Path("prepared")
LOG_STEPS = 100

TrainFile = Annotated[Path | None, typer.Option(help="Default: SQuAD's train-v2.0.")]


def vectors(
    source: Annotated[str, typer.Argument(help="A GloVe text file, or a spaCy model.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The table to write.")],
    train: TrainFile = None,
    words: Annotated[int, typer.Option(min=1, help="How many words to keep.")] = 100_000,
) -> None:
    """Build a word-vector table for `qaviz prepare --vectors`."""
    from qaviz.data.vector_sources import build_vectors

    check_output(output, Path(source), *filter(None, [train]))
    table = build_vectors(source, _examples(train, TRAIN), words)
    table.save(output)
    note(f"Wrote {len(table.words):,} vectors of {table.size} values to {output}")


def prepare(
    train: TrainFile = None,
    dev: Annotated[Path | None, typer.Option(help="Default: SQuAD's dev-v2.0.")] = None,
    vectors: Annotated[Path | None, typer.Option(help="Default: the shipped table.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")] = PREPARED,
) -> None:
    """Tokenise the training and dev sets once, for `qaviz train`."""
    from qaviz.data.vectors import WordVectors, shipped_vectors
    from qaviz.training import prepared

    check_output(output / prepared.TRAIN_FILE)
    table = WordVectors.load(vectors) if vectors else shipped_vectors()
    data = prepared.prepare(_examples(train, TRAIN), _examples(dev, DEV), table)
    data.save(output)
    counts = f"{len(data.train.corpus):,} training and {len(data.dev.corpus):,} dev questions"
    note(f"Prepared {counts} in {output}")


def train(
    recipe: Annotated[str, typer.Argument(help="A shipped recipe's name, or a TOML file.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Default: my-RECIPE in your models folder."),
    ] = None,
    prepared: Annotated[Path, typer.Option(help="The folder from `qaviz prepare`.")] = PREPARED,
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="Change a setting, as in dropout=0.2.")
    ] = None,
    device: Device = "auto",
) -> None:
    """Train a model. Run the same command again to resume."""
    from qaviz.models.devices import choose_device
    from qaviz.training import loop
    from qaviz.training.prepared import Prepared
    from qaviz.training.recipe import load_recipe

    plan, data = load_recipe(recipe, settings or []), Prepared.load(prepared)
    folder = output or models_folder() / f"my-{Path(recipe).stem}"
    with progress_bar() as bar:
        task = bar.add_task("Training")

        def report(progress: loop.Progress) -> None:
            bar.update(task, completed=progress.step, total=progress.steps)
            place = f"step {progress.step:,} of {progress.steps:,}"
            if not progress.losses:
                line = "epoch {epoch}, train NLL {train_nll:.3f}, dev NLL {dev_nll:.3f}, "
                line += "EM {dev_exact:.2f}, F1 {dev_f1:.2f}"
                note(f"{place}: {line.format(**progress.history[-1])}")
            elif bar.disable and progress.step % LOG_STEPS == 0:
                note(f"{place}: loss {progress.losses[-1]:.3f}")

        loop.train(plan, data, folder, choose_device(device), report)
    print(folder)
    note("Trained. Run `qaviz record` on this folder to see the model on Errors and Compare.")


def _examples(path: Path | None, default: str) -> list[Example]:
    path = path or dataset_path(default)
    if not path:
        raise QavizError(f"SQuAD's {default} is not here yet. Run `qaviz download {default}`.")
    return read_examples(path, need_answers=True)
