"""How often an error's cause is named where it is known, and how often a placebo gets one."""

import argparse
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

import qaviz
from benchmarks import label_agreement
from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.diagnosis.passages import read_passage
from qaviz.analysis.experiments import Experiment, find_causes, is_right
from qaviz.analysis.experiments.case import Case, span_of
from qaviz.analysis.experiments.search import Answered
from qaviz.analysis.statistics import estimates
from qaviz.data.edits import edited
from qaviz.data.examples import Edit, Example, Gold, Span
from qaviz.data.formats import read_examples
from qaviz.data.halves import DEV_HALF, TEST_HALF
from qaviz.data.sentences import sentence_spans
from qaviz.readers.reader import Reader
from qaviz.scoring import score

HALVES = {"dev": DEV_HALF, "test": TEST_HALF}
NEAR_COPY = 0.8  # the share of the question's key words that the gold answer's sentence has

T = TypeVar("T")


class Row(NamedTuple):
    test: str
    hits: list[bool]
    passages: Sequence[object]  # errors on one passage are alike, which widens the interval


class Cause(NamedTuple):
    category: str
    in_passage: Sequence[Span]
    is_shown: bool


def causes(reader: Reader, errors: Sequence[Answered]) -> list[Cause]:
    """The experiment's where one is shown, and otherwise the diagnosis's."""
    found, named = find_causes(reader, errors), []
    for example, prediction in errors:
        if isinstance(shown := found[example.id], Experiment):
            named.append(Cause(shown.category, [edit.span for edit in shown.passage_edits], True))
        else:
            read = diagnose(example, prediction.text_in(example.passage), prediction.span)
            named.append(Cause(read.category, read.passage_marks, False))
    return named


def broken(reader: Reader, pairs: Sequence[tuple[Example, Example]]) -> list[Answered]:
    """The second of each pair, where the model is right on the first and no longer on it."""
    originals = list(dict.fromkeys(original for original, _ in pairs))
    right = {each[0] for each in answered(reader, originals) if _is_right(each)}
    changed = [example for original, example in pairs if original in right]
    return [each for each in answered(reader, changed) if not _is_right(each)]


def distractor_row(reader: Reader, examples: Sequence[Example], count: int | None) -> Row:
    """Each added sentence is tried last, as published, and before a random sentence."""
    by_id = {example.id: example for example in examples}
    pairs, planted = [], {}
    # An adversarial question's id is its original's, then a dash and more.
    for example in sampled([e for e in examples if "-" in e.id], count):
        original = by_id[example.id.partition("-")[0]]
        end = len(original.passage)
        added = example.passage[end:].strip()
        start = random.Random(example.id).choice(sentence_spans(original.passage)).start
        for at, text in ((end, f" {added}"), (start, f"{added} ")):
            key = f"{example.id} at {at}"
            pairs.append((original, replace(edited(original, [Edit(Span(at, at), text)]), id=key)))
            planted[key] = Span(at, at + len(text)), original.passage
    errors = broken(reader, pairs)
    places = [planted[example.id] for example, _ in errors]
    hits = [
        category == "attention_confusion" and bool(where) and all(map(place.holds, where))
        for (category, where, _), (place, _) in zip(causes(reader, errors), places, strict=True)
    ]
    test = "AddOneSent broke a right answer: `attention_confusion`, inside the added sentence"
    return Row(test, hits, [passage for _, passage in places])


def paraphrase_row(reader: Reader, path: Path, count: int | None) -> Row:
    pairs = []
    for line in sampled(path.read_text(encoding="utf-8").splitlines(), count):
        record = json.loads(line)
        places = zip(record["answers"]["text"], record["answers"]["answer_start"], strict=True)
        golds = tuple(Gold(text, Span(start, start + len(text))) for text, start in places)
        example = Example(record["id"], "", record["context"], record["question"], golds)
        pairs.append((replace(example, question=record["original_question"]), example))
    errors = broken(reader, pairs)
    hits = [cause.category == "semantic_relation" for cause in causes(reader, errors)]
    test = f"A paraphrase broke it, at a threshold of {reader.threshold:g}: `semantic_relation`"
    return Row(f"{test} (dev half)", hits, _passages(errors))


def miss_rows(reader: Reader, examples: Sequence[Example]) -> Iterator[Row]:
    misses = [each for each in answered(reader, examples) if _is_total_miss(each)]
    named = dict(zip((example.id for example, _ in misses), causes(reader, misses), strict=True))
    copies = [each for each in misses if _is_near_copy(Case(*each))]
    yield Row(
        "A miss on a question that nearly copies its sentence: `semantic_relation`",
        [named[example.id].category == "semantic_relation" for example, _ in copies],
        _passages(copies),
    )
    yield Row(
        "Total misses on answerable questions that are shown by experiment",
        [cause.is_shown for cause in named.values()],
        _passages(misses),
    )
    shams = answered(reader, [with_random_gold(example) for example, _ in misses])
    shams = list(filter(_is_total_miss, shams))
    hits = [cause.is_shown for cause in causes(reader, shams)]
    yield Row("The same with a random span as gold: the placebo", hits, _passages(shams))


def with_random_gold(example: Example) -> Example:
    """A span of as many words as the real one."""
    words = read_passage(example.passage).words
    length = min(len(words), max(1, len(example.answers[0].text.split())))
    first = random.Random(example.id).randrange(len(words) - length + 1)
    span = span_of(words[first : first + length])
    return replace(example, answers=(Gold(span.of(example.passage), span),))


def answered(reader: Reader, examples: Sequence[Example]) -> list[Answered]:
    return list(zip(examples, reader.predict_in_order(examples), strict=True))


def sampled(items: list[T], count: int | None) -> list[T]:
    return random.Random(0).sample(items, min(count, len(items))) if count else items


def markdown(row: Row) -> str:
    if not row.hits:
        return f"| {row.test} | 0 of 0 | | |"
    values = pd.DataFrame({"share": [100.0 * hit for hit in row.hits]})
    mean, low, high, total = estimates(values, pd.Series(row.passages))["share"]
    interval = "" if pd.isna(low) else f"{low:.1f} to {high:.1f}"
    return f"| {row.test} | {sum(row.hits)} of {total} | {mean:.1f}% | {interval} |"


def rows(folder: Path, reader: Reader, titles: frozenset[str], count: int | None) -> Iterator[Row]:
    def read(name: str) -> list[Example]:
        return [example for example in read_examples(folder / name) if example.title in titles]

    always_answering = reader.configured(threshold=1)
    yield distractor_row(always_answering, read("wild/add-one-sent.json"), count)
    for each in (reader, always_answering):
        yield paraphrase_row(each, folder / "causes" / "paraphrases.jsonl", count)
    yield from miss_rows(reader, sampled([e for e in read("dev-v2.0.json") if e.answers], count))
    for test, hits, total in label_agreement.rows(folder):
        yield Row(test, [number < hits for number in range(total)], range(total))


def _is_right(each: Answered) -> bool:
    example, prediction = each
    return is_right(prediction.text_in(example.passage), example.gold_texts)


def _is_total_miss(each: Answered) -> bool:
    example, prediction = each
    return not score(prediction.text_in(example.passage), example.gold_texts)[1]


def _is_near_copy(case: Case) -> bool:
    return case.echoes(case.gold_sentence) >= NEAR_COPY * len(case.key_stems)


def _passages(errors: Sequence[Answered]) -> list[str]:
    return [example.passage for example, _ in errors]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--model", default="hybrid")
    parser.add_argument("--half", choices=HALVES, default="test")
    parser.add_argument("--sample", type=int, metavar="N", help="questions from each file")
    parser.add_argument("--threshold", type=float, metavar="P", help="in place of the model's")
    given = parser.parse_args()
    reader = qaviz.load(given.model).configured(threshold=given.threshold)
    print("| Test | Count | Share | 95% interval |\n|---|--:|--:|--:|")
    for row in rows(given.data_folder, reader, HALVES[given.half], given.sample):
        print(markdown(row), flush=True)


if __name__ == "__main__":
    main()
