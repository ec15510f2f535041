"""Does a checkpoint answer as it does in transformers' question-answering scripts?

    python -m benchmarks.reference_answers DEV_FILE CHECKPOINT [--questions N] [--others N]

Those scripts' rule is written out again here, on the tokeniser's own windows and without qaviz's
readers. Both answer a seeded draw of the test half, with each paragraph among others.
"""

import argparse
import random
from itertools import product
from typing import Any

import torch
import transformers

import qaviz
from benchmarks.long_passages import among_others
from qaviz.data.formats import read_examples
from qaviz.data.halves import TEST_HALF
from qaviz.scoring import evaluate


def reference_answer(
    model: Any, tokeniser: Any, passage: str, question: str, tried: int = 20
) -> tuple[int, int, float]:
    """The best span's characters, and how far the lowest no-answer score is above its score."""
    passage_first = tokeniser.padding_side == "left"
    features = tokeniser(
        *((passage, question) if passage_first else (question, passage)),
        truncation="only_first" if passage_first else "only_second",
        max_length=384,
        stride=128,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    names = [name for name in tokeniser.model_input_names if name in features]
    spans, no_answers = [], []
    for window, offsets in enumerate(features["offset_mapping"]):
        with torch.no_grad():
            output = model(**{name: torch.tensor([features[name][window]]) for name in names})
        starts, ends = output.start_logits[0].tolist(), output.end_logits[0].tolist()
        ids, owners = features["input_ids"][window], features.sequence_ids(window)
        slot = ids.index(tokeniser.cls_token_id) if tokeniser.cls_token_id in ids else 0
        no_answers.append(starts[slot] + ends[slot])
        likeliest = (torch.tensor(each).argsort(descending=True)[:tried] for each in (starts, ends))
        spans += [
            (starts[first] + ends[last], offsets[first][0], offsets[last][1])
            for first, last in product(*(each.tolist() for each in likeliest))
            if 0 <= last - first < 30 and owners[first] == owners[last] == 1 - passage_first
        ]
    score, start, end = max(spans)
    return start, end, min(no_answers) - score


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.reference_answers")
    parser.add_argument("dev", help="SQuAD's dev set")
    parser.add_argument("checkpoint", help="a name on the Hub, or a folder")
    parser.add_argument("--questions", type=int, default=150)
    parser.add_argument("--others", type=int, default=4, help="paragraphs around the right one")
    options = parser.parse_args()
    reader = qaviz.load(f"hf:{options.checkpoint}")
    abstains = reader.threshold < 1
    every = [example for example in read_examples(options.dev) if example.title in TEST_HALF]
    fair = [example for example in every if abstains or example.answers]
    asked = among_others(random.Random(0).sample(fair, options.questions), every, options.others)
    ours = {example.id: each.text_in(example.passage) for example, each in reader.predict(asked)}

    model = transformers.AutoModelForQuestionAnswering.from_pretrained(options.checkpoint)
    tokeniser, theirs = transformers.AutoTokenizer.from_pretrained(options.checkpoint), {}
    for example in asked:
        start, end, margin = reference_answer(model, tokeniser, example.passage, example.question)
        theirs[example.id] = "" if abstains and margin > 0 else example.passage[start:end].strip()
    same = sum(ours[key] == theirs[key] for key in ours)
    scores = " | ".join(f"{evaluate(asked, each)['f1']:.1f}" for each in (ours, theirs))
    print(
        "| Checkpoint | Questions | Same answer | F1 | The reference's F1 |\n|---|--:|--:|--:|--:|"
    )
    print(f"| `{options.checkpoint}` | {len(asked)} | {same} | {scores} |")


if __name__ == "__main__":
    main()
