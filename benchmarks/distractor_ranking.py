"""Does our distractor test rank models as Jia and Liang's AddOneSent does?

    python -m benchmarks.distractor_ranking ADD_ONE_SENT_FILE [MODEL ...]

Both rates are over the questions that have an AddOneSent version and that the model gets right
without it. They are SQuAD 1.1's, so models always answer.
"""

import sys
from statistics import fmean

import numpy as np

import qaviz
from qaviz.analysis.statistics import rank_agreement
from qaviz.analysis.stress.changes import changed
from qaviz.analysis.stress.results import is_right
from qaviz.data.examples import Example
from qaviz.data.formats import read_examples
from qaviz.store.models import listed_models


def failure_rates(model: str, cases: list[tuple[Example, Example, Example]]) -> list[float]:
    reader = qaviz.load(model)

    def right(examples: list[Example]) -> dict[Example, bool]:
        return {e: is_right(e, found) for e, found in reader.predict(examples, always_answer=True)}

    before = right([original for original, _, _ in cases])
    kept = [case for case in cases if before[case[0]]]
    return [100 * (1 - fmean(right([case[side] for case in kept]).values())) for side in (1, 2)]


def main(path: str, *models: str) -> None:
    examples = {example.id: example for example in read_examples(path, need_answers=True)}
    # An adversarial question's id is its original's, then a dash and more.
    pairs = [(examples[key.partition("-")[0]], e) for key, e in examples.items() if "-" in key]
    cases = [(e, theirs, ours) for e, theirs in pairs if (ours := changed(e, "distractor", 0))]
    print(f"{len(cases)} questions\n\n| Model | AddOneSent, % failed | Ours |\n|---|--:|--:|")
    rates = []
    for model in models or listed_models():
        rates.append(failure_rates(model, cases))
        print(f"| `{model}` | {rates[-1][0]:.1f} | {rates[-1][1]:.1f} |", flush=True)
    print(f"\nSpearman's correlation: {rank_agreement(*np.array(rates).T):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
