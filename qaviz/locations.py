"""Where qaviz keeps things."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the dashboard and the models inside the package; a checkout, beside it.
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
TRAINED = ROOT / "trained"
VECTORS_FILE = "vectors.safetensors"
SHIPPED_VECTORS = TRAINED / VECTORS_FILE


def data_folder() -> Path:
    """Where SQuAD lives. qaviz writes here only when asked to download."""
    return Path(os.environ.get("QAVIZ_DATA") or _user_folder()).expanduser()


def models_folder() -> Path:
    """Where the user's own models live."""
    return Path(os.environ.get("QAVIZ_MODELS") or _user_folder() / "models").expanduser()


def home_folder() -> Path:
    """Where imports, their runs, notes and unfinished work live."""
    return Path(os.environ.get("QAVIZ_HOME") or _user_folder()).expanduser()


def _user_folder() -> Path:
    import platformdirs  # Training into a named folder needs nothing beyond PyTorch's usual kit.

    return platformdirs.user_data_path("qaviz")
