"""Why an answer is wrong, found by changing the model's input and comparing with controls."""

from qaviz.analysis.experiments.judging import is_right
from qaviz.analysis.experiments.records import REASONS, Experiment, Untested
from qaviz.analysis.experiments.search import find_causes

__all__ = ["REASONS", "Experiment", "Untested", "find_causes", "is_right"]
