"""Does speed change an answer?

    python -m benchmarks.same_answers DEV_FILE [MODEL ...] [--passages N]

Answers every question twice: as `qaviz predict` does, in batches that encode a passage once, and as
Inspect does, alone and with its attention recorded. The exit status is 1 if any answer differs.
"""

import argparse
import random
import sys
from collections.abc import Sequence

import qaviz
from qaviz.cli.common import note, options_for
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples
from qaviz.readers.reader import Reader
from qaviz.store.models import listed_models


def differences(reader: Reader, examples: Sequence[Example]) -> tuple[list[str], float]:
    """The ids whose spans differ, and the widest gap between the two ways' probabilities."""
    reader = reader.configured(threshold=reader.threshold)  # also for pasted text
    differing, widest = [], 0.0
    pairs = zip(examples, reader.predict_in_order(examples), strict=True)
    with options_for() as options:
        for done, (example, batched) in enumerate(pairs, 1):
            alone = reader.answer(example.passage, example.question)
            if batched.span != alone.span:
                differing.append(example.id)
            widest = max(
                widest,
                abs(batched.no_answer_probability - alone.no_answer_probability),
                abs(batched.candidates[0].probability - alone.candidates[0].probability),
            )
            options.on_progress("One at a time", done, len(examples))
    return differing, widest


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.same_answers")
    parser.add_argument("dev", help="a data file")
    parser.add_argument("models", nargs="*", help="by default, all")
    parser.add_argument("--passages", type=int, help="only the questions on so many, drawn by seed")
    options = parser.parse_intermixed_args()
    examples = read_examples(options.dev)
    passages = list(dict.fromkeys(example.passage for example in examples))
    random.Random(0).shuffle(passages)
    drawn = set(passages[: options.passages])
    examples = [example for example in examples if example.passage in drawn]

    print("| Model | Questions | Answers that differ | Widest gap in a probability |")
    print("|---|--:|--:|--:|")
    status = 0
    for model in options.models or listed_models():
        differing, widest = differences(qaviz.load(model), examples)
        print(f"| `{model}` | {len(examples):,} | {len(differing):,} | {widest:.1e} |", flush=True)
        if differing:
            status = 1
            note(f"{model} differs on: {' '.join(differing)}")
    return status


if __name__ == "__main__":
    sys.exit(main())
