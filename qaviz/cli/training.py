"""Commands that lead from data files to a trained model."""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from qaviz.cli.common import Device, check_output, note, print_table, progress_bar
from qaviz.data.datasets import DEV, TRAIN, dataset_path
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples
from qaviz.data.history import History
from qaviz.data.model_folder import CONFIG_FILE
from qaviz.exceptions import QavizError
from qaviz.locations import models_folder

if TYPE_CHECKING:
    from rich.progress import Progress

PREPARED = Path("prepared")
TAUGHT = Path("taught")
LOG_STEPS = 100
EPOCH_LINE = (
    "epoch {epoch}, train NLL {train_nll:.3f}, dev NLL {dev_nll:.3f}, "
    "EM {dev_exact:.2f}, F1 {dev_f1:.2f}"
)

TrainFile = Annotated[Path | None, typer.Option(help="Default: SQuAD's train-v2.0.")]
DevFile = Annotated[Path | None, typer.Option(help="Default: SQuAD's dev-v2.0.")]
RecipeName = Annotated[str, typer.Argument(help="A shipped recipe's name, or a TOML file.")]
PreparedFolder = Annotated[Path, typer.Option(help="The folder from `qaviz prepare`.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", help="Change a setting, as in dropout=0.2.")
]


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
    dev: DevFile = None,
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


def teach(
    teacher: Annotated[str, typer.Argument(help="A checkpoint: hf:NAME, or its folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")] = TAUGHT,
    prepared: PreparedFolder = PREPARED,
    variants: Annotated[
        int, typer.Option(min=0, max=20, help="Questions to generate for each real one.")
    ] = 4,
    device: Device = "auto",
) -> None:
    """Add generated questions to prepared data, and a transformer's view of every question."""
    from qaviz.models.devices import choose_device
    from qaviz.training.distillation import with_teacher_logits
    from qaviz.training.prepared import TRAIN_FILE, Prepared
    from qaviz.training.teacher import Teacher

    check_output(output / TRAIN_FILE, prepared / TRAIN_FILE)
    data = Prepared.load(prepared)
    model = Teacher(teacher.removeprefix("hf:"), choose_device(device))
    with progress_bar() as bar:
        task = bar.add_task("Teaching", total=len(data.train.corpus) * (1 + variants))
        data = with_teacher_logits(data, model, variants, lambda count: bar.advance(task, count))
    data.save(output)
    note(f"Wrote {len(data.train.corpus):,} questions. Train with --prepared {output}")


def train(
    recipe: RecipeName,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Default: my-RECIPE in your models folder."),
    ] = None,
    prepared: PreparedFolder = PREPARED,
    settings: Settings = None,
    device: Device = "auto",
) -> None:
    """Train a model. Run the same command again to resume."""
    from qaviz.models.devices import choose_device
    from qaviz.training import loop
    from qaviz.training.distributed import join_world
    from qaviz.training.prepared import Prepared
    from qaviz.training.recipe import load_recipe, parse_settings

    plan, data = load_recipe(recipe, parse_settings(settings or [])), Prepared.load(prepared)
    folder = output or models_folder() / f"my-{Path(recipe).stem}"
    with join_world(choose_device(device)) as world, progress_bar(world.is_main) as bar:
        loop.train(plan, data, folder, world, _reporter(bar, folder))
    if world.is_main:
        _announce(folder)


def sweep(
    recipe: RecipeName,
    grid: Annotated[list[str], typer.Option(help="Values to try, as in 'hidden=[50, 100]'.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Default: sweep-RECIPE in your models folder."),
    ] = None,
    prepared: PreparedFolder = PREPARED,
    settings: Settings = None,
    device: Device = "auto",
) -> None:
    """Train every combination of some settings. Run the same command again to resume."""
    from qaviz.models.devices import choose_device
    from qaviz.training.distributed import join_world
    from qaviz.training.prepared import Prepared
    from qaviz.training.recipe import parse_settings
    from qaviz.training.sweep import plan_sweep, run_sweep

    plan = plan_sweep(recipe, parse_settings(settings or []), parse_settings(grid))
    data = Prepared.load(prepared)
    folder = output or models_folder() / f"sweep-{Path(recipe).stem}"
    with join_world(choose_device(device)) as world, progress_bar(world.is_main) as bar:
        done = run_sweep(plan, data, folder, world, lambda trial: _reporter(bar, trial))
    if world.is_main:
        rows = done.results(folder)
        print_table(list(rows[0]), (row.values() for row in rows))
        note(f"Each trial is a model's folder in {folder}")


def ensemble(
    models: Annotated[list[str], typer.Argument(help="Two to four names or folders.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Default: my-ensemble in your models folder."),
    ] = None,
    dev: DevFile = None,
    device: Device = "auto",
) -> None:
    """Mix models, with shares chosen on the dev half."""
    from qaviz.study.ensembles import make_ensemble

    folder = output or models_folder() / "my-ensemble"
    check_output(folder / CONFIG_FILE)
    for shares, scores in make_ensemble(
        models, lambda: _examples(dev, DEV), folder, device
    ).items():
        note(f"shares {shares}: EM {scores.exact:.2f}, F1 {scores.f1:.2f}")
    _announce(folder)


def _reporter(bar: "Progress", folder: Path) -> Callable[[History], None]:
    task = bar.add_task("Training")

    def report(history: History) -> None:
        bar.update(task, completed=history.step, total=history.steps)
        place = f"{folder.name}, step {history.step:,} of {history.steps:,}"
        if not history.losses:
            note(f"{place}: {EPOCH_LINE.format(**history.epochs[-1])}")
        elif bar.disable and history.step % LOG_STEPS == 0:
            note(f"{place}: train NLL {fmean(history.losses[-LOG_STEPS:]):.3f}")

    return report


def _announce(folder: Path) -> None:
    print(folder)
    note("Run `qaviz record` on this folder to see the model on Errors and Compare.")


def _examples(path: Path | None, default: str) -> list[Example]:
    path = path or dataset_path(default)
    if not path:
        raise QavizError(f"SQuAD's {default} is not here yet. Run `qaviz download {default}`.")
    return read_examples(path, need_answers=True)
