import os
import shutil
import string
from pathlib import Path

import pytest
from hypothesis import settings
from support import EXAMPLES, PASSAGE, squad_json, write_json

from qaviz.cli import main
from qaviz.data.datasets import SAMPLE, dataset_path
from qaviz.data.formats import read_examples

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SQUAD = os.environ.get("QAVIZ_DATA")
if not shutil.which("nvidia-smi"):  # Triton reads this as it loads.
    os.environ["TRITON_INTERPRET"] = "1"


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test sees or touches the user's data and models."""
    monkeypatch.setenv("QAVIZ_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("QAVIZ_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("QAVIZ_MODELS", str(tmp_path / "models"))


@pytest.fixture(scope="session")
def squad_file():
    def find(name):
        if not SQUAD or not (Path(SQUAD) / name).exists():
            pytest.skip(f"needs {name} in the folder QAVIZ_DATA")
        return Path(SQUAD).resolve() / name

    return find


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command beside a few small files. Gives its output on success, or else its error."""
    write_json(tmp_path / "data.json", squad_json(EXAMPLES))
    write_json(tmp_path / "guess.json", {"who": "Ingrid", "none": ""})
    (tmp_path / "passage.txt").write_text(PASSAGE)
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr("sys.argv", ["qaviz", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr().out
        return ended.value.code or output

    return command


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """A tiny untrained BERT whose tokeniser splits most words into letters."""
    import torch
    import transformers

    pieces = [*string.ascii_lowercase, *string.digits]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "light", "##house", ".", "?"]
    tokens += [*pieces, *(f"##{piece}" for piece in pieces)]
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(tokens), intermediate_size=16, **sizes)
    config.initializer_range, folder = 0.3, tmp_path_factory.mktemp("checkpoint") / "tiny-bert"
    torch.manual_seed(0)
    transformers.BertForQuestionAnswering(config).save_pretrained(folder)
    transformers.BertTokenizer(dict(zip(tokens, range(len(tokens)), strict=True))).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="session")
def sample():
    return read_examples(dataset_path(SAMPLE))
