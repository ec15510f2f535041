"""Users' data and prediction files, in the shapes that the field's tools write."""

from qaviz.data.formats.predictions import TextPrediction, read_predictions
from qaviz.data.formats.questions import read_examples, read_with_repairs, squad_document
from qaviz.data.formats.repairs import Repair

__all__ = [
    "Repair",
    "TextPrediction",
    "read_examples",
    "read_predictions",
    "read_with_repairs",
    "squad_document",
]
