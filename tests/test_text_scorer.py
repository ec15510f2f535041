"""Diagnosing several systems together, and in several processes, changes no result."""

import random
import sys

import pandas as pd
import pytest

from qaviz.analysis import text_scorer
from qaviz.analysis.runs import run_from_guesses
from qaviz.data.formats import TextPrediction


def random_system(examples, seed):
    chance, system = random.Random(seed), {}
    for example in chance.sample(examples, len(examples) - 9):
        best = chance.choice([*example.gold_texts, *example.passage.split()[:2]])
        system[example.id] = TextPrediction(chance.choice([best, ""]), best, chance.gauss(0, 3))
    return system


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("processes", [1, 3] if sys.platform == "linux" else [1])
def test_each_run_is_what_its_system_gets_alone(sample, processes, monkeypatch):
    monkeypatch.setattr(text_scorer, "CHUNK", 7)
    systems = [random_system(list(sample), seed) for seed in range(4)]
    scorer, progress = text_scorer.TextScorer(sample), []
    runs = scorer.runs(systems[:3], progress.append, processes) + scorer.runs(systems[3:])
    assert progress == list(range(1, len(sample) + 1))
    for run, system in zip(runs, systems, strict=True):
        pd.testing.assert_frame_equal(run, run_from_guesses(sample, system))
