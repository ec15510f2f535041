"""Users' data and predictions, in the shapes that the field's tools write."""

from qaviz.data.formats.columns import Columns
from qaviz.data.formats.predictions import TextPrediction, read_predictions
from qaviz.data.formats.previews import Preview, preview
from qaviz.data.formats.questions import read_examples, read_with_repairs, squad_document
from qaviz.data.formats.repairs import Repair, warn_of_repairs
from qaviz.data.formats.tables import Source

__all__ = [
    "Columns",
    "Preview",
    "Repair",
    "Source",
    "TextPrediction",
    "preview",
    "read_examples",
    "read_predictions",
    "read_with_repairs",
    "squad_document",
    "warn_of_repairs",
]
