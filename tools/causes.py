"""SQuAD2-CR's files: why each unanswerable question is so, and which of its words make it so."""

import csv
from pathlib import Path

import pandas as pd

from qaviz.analysis.diagnosis.tagger import CAUSES
from qaviz.data.examples import Example, Span

_CAUSE_OF = dict(zip("E#NAXI", CAUSES, strict=True))


def read_causes(path: Path) -> dict[str, tuple[str, str]]:
    """The category and subtype of each question id."""
    return {row.qid: _CAUSE_OF[row.reason] for row in _read(path).itertuples()}


def read_rationales(path: Path, examples: dict[str, Example]) -> dict[str, list[Span]]:
    """The marked tokens of each question in `examples`."""
    rationales: dict[str, list[Span]] = {}
    for row in _read(path).itertuples():
        if row.qid not in examples:
            continue
        question, end, marked = examples[row.qid].question, 0, []
        for token, mark in zip(row.question.split(), row.word_att.split(","), strict=False):
            # The file's tokeniser rewrote a few tokens, such as quotation marks.
            if (start := question.find(token, end)) >= 0:
                end = start + len(token)
                marked += [Span(start, end)] * (mark == "1")
        if marked:
            rationales[row.qid] = marked
    return rationales


def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, na_filter=False)
