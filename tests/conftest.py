import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from qaviz.data.datasets import SAMPLE, dataset_path
from qaviz.data.squad import read_examples

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SQUAD = os.environ.get("QAVIZ_DATA")
if not shutil.which("nvidia-smi"):  # Triton reads this as it loads.
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test sees or touches the user's data and models."""
    monkeypatch.setenv("QAVIZ_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("QAVIZ_MODELS", str(tmp_path / "models"))


@pytest.fixture(scope="session")
def squad_file():
    def find(name):
        if not SQUAD or not (Path(SQUAD) / name).exists():
            pytest.skip(f"needs {name} in the folder QAVIZ_DATA")
        return Path(SQUAD).resolve() / name

    return find


@pytest.fixture(scope="session")
def sample():
    return read_examples(dataset_path(SAMPLE))
