"""How soon is an input just past each limit refused, with 2 GB of memory at most?

    python -m benchmarks.limits DEV_FILE

The times are of whole commands, on SQuAD's text. One input at a time, of up to 500 MB, is written
to the temporary folder. The exit status is 1 if any is not refused for its limit.
"""

import csv
import gzip
import json
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import pandas as pd

from benchmarks.speed.timing import attempt
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples, squad_document
from qaviz.data.formats.containers import MAX_RECORDS
from qaviz.files import MAX_FILE_BYTES
from qaviz.readers.limits import MAX_CHARACTERS, MAX_QUESTION_TOKENS

CAP_BYTES = 2_000_000_000
SECONDS = 1
PASSAGE_CUT = 600  # characters, so that a flat file passes the count before it passes the size

Write = Callable[[Path], object]
Case = tuple[str, str, Write, list[str]]  # what, its file, how to write that, and the command


def cases(examples: Sequence[Example]) -> Iterator[Case]:
    text = " ".join(dict.fromkeys(example.passage for example in examples))
    too_long = "".join(islice(cycle(text), MAX_CHARACTERS["passage"] + 1))
    ask = ["ask", "hybrid", "--passage", "passage.txt"]
    for what, write in (
        ("a character too many", partial(write_text, too_long)),
        ("a 490 MB file", partial(write_repeated, f"{text} 🌊", MAX_FILE_BYTES - 10**7)),
    ):
        yield f"Passage: {what}", "passage.txt", write, [*ask, "Who?"]
    for what, question in (
        ("a word too many", "why " * (MAX_QUESTION_TOKENS + 1)),
        ("too many only with its punctuation", "why, " * (MAX_QUESTION_TOKENS // 2) + "why"),
        ("a character too many", "?" * (MAX_CHARACTERS["question"] + 1)),
    ):
        yield f"Question: {what}", "passage.txt", partial(write_text, "Gulls"), [*ask, question]

    for name in ("data.json", "data.json.gz"):
        write = partial(write_repeated, text, MAX_FILE_BYTES + 1)
        yield f"File size: `{name}`", name, write, ["check", name]
    many = [
        replace(example, id=str(number), passage=example.passage[:PASSAGE_CUT], answers=())
        for number, example in enumerate(islice(cycle(examples), MAX_RECORDS + 1))
    ]
    for name, writer in {
        "squad.json": write_squad,
        "squad.json.gz": write_squad,
        "flat.jsonl": write_lines,
        "flat.csv": write_table,
        "flat.parquet": lambda rows, path: pd.DataFrame(map(flat, rows)).to_parquet(path),
    }.items():
        yield f"Questions: `{name}`", name, partial(writer, many), ["check", name]
    write = partial(write_text, json.dumps({example.id: "Gulls" for example in many}))
    yield "Questions: predictions", "guesses.json", write, ["evaluate", "sample", "guesses.json"]


def flat(example: Example) -> dict[str, str]:
    return {"id": example.id, "context": example.passage, "question": example.question}


def write_text(text: str, path: Path) -> None:
    content = text.encode()
    path.write_bytes(gzip.compress(content, 1) if path.suffix == ".gz" else content)


def write_repeated(text: str, size: int, path: Path) -> None:
    """`size` bytes before packing, the last of them spaces."""
    piece = text.encode()
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as stream:
        stream.writelines([*[piece] * (size // len(piece)), b" " * (size % len(piece))])


def write_squad(examples: Sequence[Example], path: Path) -> None:
    write_text(json.dumps(squad_document(examples)), path)


def write_lines(examples: Sequence[Example], path: Path) -> None:
    write_text("\n".join(json.dumps(flat(example)) for example in examples), path)


def write_table(examples: Sequence[Example], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        table = csv.DictWriter(stream, list(flat(examples[0])))
        table.writeheader()
        table.writerows(map(flat, examples))


def main(dev: str) -> int:
    print("| Past the limit | File, MB | Seconds | Peak, MB | |\n|---|--:|--:|--:|---|")
    status = 0
    for what, name, write, words in cases(read_examples(dev)):
        with tempfile.TemporaryDirectory() as folder:
            write(path := Path(folder, name))
            cost, error = attempt(words, Path(folder), CAP_BYTES)
            size = path.stat().st_size / 1e6
        message = (error or "accepted").splitlines()[-1]
        verdict = "refused" if cost.seconds <= SECONDS else "refused late"
        if not (message.startswith("Error: ") and "limit" in message):
            status, verdict = 1, f"not refused: {message}"
        figures = f"{size:,.0f} | {cost.seconds:.2f} | {cost.megabytes:,.0f}"
        print(f"| {what} | {figures} | {verdict} |", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
