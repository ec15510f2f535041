"""The `qaviz` command. Commands import what they need when they run, so `--help` is quick."""

import gc
import io
import logging
import sys

import typer

from qaviz.cli import comparing, imports, reading, results, setup, studies, training
from qaviz.cli.common import printable
from qaviz.exceptions import QavizError

cli = typer.Typer(
    help="See why an extractive question-answering model answered as it did.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
cli.command(context_settings={"ignore_unknown_options": True})(setup.app)
for command in (
    results.models,
    reading.ask,
    reading.heatmap,
    reading.predict,
    results.evaluate,
    results.errors,
    comparing.compare,
    comparing.report,
    studies.stress,
    studies.claims,
    results.notes,
    imports.check,
    imports.add,
    imports.imports,
    imports.remove,
    setup.download,
    training.vectors,
    training.prepare,
    training.teach,
    training.train,
    training.sweep,
    training.ensemble,
    reading.record,
    reading.experiments,
):
    cli.command()(command)
cli.command("import")(imports.import_files)


class _OncePrintable(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = printable(record.getMessage()), ()
        is_new = record.msg not in self._said
        self._said.add(record.msg)
        return is_new


def main() -> None:
    if sys.argv[1:2] in (["errors"], ["compare"], ["report"], ["import"]):
        gc.set_threshold(100_000)  # They make millions of small objects, and almost no cycles.
    handler = logging.StreamHandler()
    handler.addFilter(_OncePrintable())
    logging.basicConfig(format="Warning: %(message)s", handlers=[handler])
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack a character of an answer.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli(prog_name="qaviz")
    except QavizError as error:
        sys.exit(f"Error: {printable(str(error))}")
