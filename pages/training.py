"""Training: learning curves, sweeps, and the lengths of the data."""

from qaviz.data.history import SWEEP_FILE
from qaviz.store.models import model_folders
from qaviz.ui.common import frame
from qaviz.ui.training.lengths import lengths_view
from qaviz.ui.training.progress import choose_trained, show_progress

with frame.page("Training"):
    show_progress(choose_trained(), model_folders(holding=SWEEP_FILE))
    lengths_view()
