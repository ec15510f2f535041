"""Texts and helpers that several test files use."""

import json
import shutil
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path

import qaviz
from qaviz.data.examples import Example, Gold, Span, occurrences
from qaviz.data.sentences import sentence_spans
from qaviz.locations import TRAINED
from qaviz.readers.answer import Candidate, Prediction

STORED = Path(__file__).parent / "stored"
SHIPPED = sorted(path.parent.name for path in TRAINED.glob("*/config.json"))
PASSAGE = (
    "The lighthouse on Skarv Point was built in 1874 by the engineer Ingrid Halvorsen. "
    "Its lamp first burned whale oil, and was converted to electricity in 1931. "
    "The last keeper left the island in 1987."
)
QUESTION = "Who built the lighthouse on Skarv Point?"
ANSWER = "Ingrid Halvorsen"


def example(key, passage, question, answer=None, title="Test"):
    start = passage.index(answer) if answer else 0
    golds = (Gold(answer, Span(start, start + len(answer))),) if answer else ()
    return Example(key, title, passage, question, golds)


EXAMPLES = [
    example("who", PASSAGE, QUESTION, ANSWER),
    example("none", PASSAGE, "Which football club won the cup?"),
    example("when", PASSAGE, "When did the last keeper leave the island?", "1987"),
]


load = cache(qaviz.load)


def shipped(model, dataset="dev-v2.0", kind="answers"):
    return qaviz.dataset(dataset).results(kind)[model].load()


def tiny_model(folder, architecture="rnet"):
    """A copy of a barely trained model, which is quick and mostly wrong."""
    return shutil.copytree(STORED / "format-1" / architecture, folder)


def predicted(text, passage=PASSAGE, no_answer=0.5, best=None):
    """A reader's prediction. With no `text` it abstains, and `best` is its best span."""
    best = best or text or passage[:3]
    span = occurrences(best, passage)[0]
    return Prediction(span if text else None, no_answer, [Candidate(best, span, 0.5)], 0)


def one_sentence(examples):
    """The same questions on one sentence each, so that training on them is quick."""
    short = []
    for e in examples:
        gold = e.answers[0] if e.answers else None
        near = [s for s in sentence_spans(e.passage) if not gold or s.overlaps(gold.span)]
        text = e.passage[near[0].start : near[-1 if gold else 0].end]
        short.append(example(e.id, text, e.question, gold and gold.text, e.title))
    return short


def squad_json(examples):
    def record(e):
        answers = [{"text": gold.text, "answer_start": gold.span.start} for gold in e.answers]
        return {"id": e.id, "question": e.question, "answers": answers}

    return {
        "data": [
            {"title": e.title, "paragraphs": [{"context": e.passage, "qas": [record(e)]}]}
            for e in examples
        ]
    }


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)


def qaviz_command(*arguments, **options):
    return python("-m", "qaviz", *arguments, **options)


def killed_at_write(number, code):
    """Runs `code`, and kills it with its file half written at that write."""
    kill = f"""
import itertools, os
writes = itertools.count(1)
def fsync(file):
    if next(writes) == {number}:
        os.ftruncate(file, 9)
        os.kill(os.getpid(), 9)
os.fsync = fsync
"""
    assert python("-c", kill + code).returncode == -signal.SIGKILL
