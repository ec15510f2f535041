"""Why an answer is wrong, judged from the text and the prediction alone."""

from qaviz.analysis.diagnosis.records import CATEGORIES, OUTCOMES, Diagnosis
from qaviz.analysis.diagnosis.triage import diagnose

__all__ = ["CATEGORIES", "OUTCOMES", "Diagnosis", "diagnose"]
