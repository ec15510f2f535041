"""What does a longer passage cost?

    python -m benchmarks.long_passages DEV_FILE [MODEL ...] [--questions N] [--half test|dev]

Asks a seeded draw of SQuAD's questions twice: on their own paragraph, and with that paragraph at a
random place among others of its article. A blank line, a newline and a space take turns to join
them.
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace

import qaviz
from qaviz.data.examples import Example, Gold
from qaviz.data.formats import read_examples
from qaviz.data.halves import DEV_HALF, TEST_HALF
from qaviz.readers.answer import Prediction
from qaviz.scoring import evaluate

JOINS = "\n\n", "\n", " "


def among_others(asked: Sequence[Example], every: Sequence[Example], others: int) -> list[Example]:
    articles: dict[str, dict[str, None]] = {}
    for example in every:
        articles.setdefault(example.title, {})[example.passage] = None
    draw, longer = random.Random(0), []
    for number, example in enumerate(asked):
        rest = [each for each in articles[example.title] if each != example.passage]
        rest, join = draw.sample(rest, min(others, len(rest))), JOINS[number % len(JOINS)]
        place = draw.randint(0, len(rest))
        before = "".join(each + join for each in rest[:place])
        golds = (Gold(g.text, g.span and g.span.shifted(len(before))) for g in example.answers)
        passage = before + join.join([example.passage, *rest[place:]])
        longer.append(replace(example, passage=passage, answers=tuple(golds)))
    return longer


def scores_at(
    threshold: float, predicted: Sequence[tuple[Example, Prediction]]
) -> dict[str, float]:
    texts = {
        example.id: each.candidates[0].text if each.no_answer_probability <= threshold else ""
        for example, each in predicted
    }
    return evaluate([example for example, _ in predicted], texts)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.long_passages")
    parser.add_argument("dev", help="SQuAD's dev set")
    parser.add_argument("models", nargs="*", default=["hybrid"])
    parser.add_argument("--questions", type=int, default=2000)
    parser.add_argument("--others", type=int, default=9, help="paragraphs around the right one")
    parser.add_argument("--half", choices=["test", "dev"], default="test")
    parser.add_argument("--thresholds", type=float, nargs="+", help="by default, its own and 1")
    options = parser.parse_intermixed_args()
    titles = TEST_HALF if options.half == "test" else DEV_HALF
    every = [example for example in read_examples(options.dev) if example.title in titles]
    asked = random.Random(0).sample(every, min(options.questions, len(every)))
    longer = among_others(asked, every, options.others)

    print(
        "| Model | Threshold | Answerable F1, alone | Among others | Unanswerable, alone ", end=""
    )
    print("| Among others |\n|---|--:|--:|--:|--:|--:|")
    for model in options.models:
        reader = qaviz.load(model)
        both = [list(reader.predict(examples)) for examples in (asked, longer)]
        for threshold in options.thresholds or sorted({reader.threshold, 1}):
            scores = [scores_at(threshold, predicted) for predicted in both]
            cells = [each.get(key) for key in ("HasAns_f1", "NoAns_f1") for each in scores]
            shown = " | ".join("" if cell is None else f"{cell:.1f}" for cell in cells)
            print(f"| `{model}` | {threshold:g} | {shown} |", flush=True)


if __name__ == "__main__":
    main()
