"""Answers and probes in a warm process, beside a small transformer."""

from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

import qaviz
from benchmarks.speed.timing import of_length, report, timed
from qaviz.analysis.probes.importance import importance
from qaviz.data.examples import Example
from qaviz.figures.grids import grids
from qaviz.figures.paper import heatmap_file

PEER = "deepset/tinyroberta-squad2"
MODELS = ("bidaf", "hybrid", "rnet")
QUESTIONS = 41
PARAGRAPHS = 30
PEER_BATCH = 16


def run(examples: Sequence[Example], folder: Path) -> None:
    single = examples[:: len(examples) // QUESTIONS][:QUESTIONS]
    passages = list(dict.fromkeys(example.passage for example in examples))
    drawn = set(passages[:: len(passages) // PARAGRAPHS])
    many = [example for example in examples if example.passage in drawn]
    peer_one, peer_many = _time_peer(single, many)
    report("One answer with attention, the peer", peer_one)
    report(f"{len(many)} questions in batches, the peer", peer_many)
    for name in MODELS:
        one, batched = _time_model(name, single, many)
        report(f"One answer with attention, `{name}`", one, f"{peer_one / one:.1f}x faster")
        report(f"{len(many)} questions, `{name}`", batched, f"{peer_many / batched:.0f}x faster")
    reader, typical = qaviz.load("hybrid"), of_length(examples, 130)
    seconds = timed(lambda example: importance(reader, example), typical)
    report("Occlusion and gradients, `hybrid`, 130 words", seconds)
    shown = [grids({"": reader.study(example)}, "context_to_question") for example in typical]
    report("Its heatmap as PDF", timed(lambda each: heatmap_file(each, "pdf"), shown))


def _time_model(name: str, single: Sequence[Example], many: list[Example]) -> tuple[float, float]:
    reader = qaviz.load(name)
    return timed(reader.study, single), timed(lambda each: list(reader.predict(each)), [many])


def _time_peer(single: Sequence[Example], many: list[Example]) -> tuple[float, float]:
    """Through transformers alone, and without decoding a span."""
    tokeniser = transformers.AutoTokenizer.from_pretrained(PEER)
    load = transformers.AutoModelForQuestionAnswering.from_pretrained
    models = {True: load(PEER, attn_implementation="eager"), False: load(PEER)}

    def read(batch: Sequence[Example], with_attention: bool) -> None:
        texts = [e.question for e in batch], [e.passage for e in batch]
        inputs = tokeniser(*texts, truncation=True, padding=True, return_tensors="pt")
        with torch.inference_mode():
            models[with_attention](**inputs, output_attentions=with_attention)

    def read_all(examples: list[Example]) -> None:
        ordered = sorted(examples, key=lambda example: len(example.passage))
        for first in range(0, len(ordered), PEER_BATCH):
            read(ordered[first : first + PEER_BATCH], False)

    return timed(lambda example: read([example], True), single), timed(read_all, [many])
