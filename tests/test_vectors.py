import numpy as np
import pytest
import spacy
from support import example

from qaviz import QavizError
from qaviz.data.vector_sources import build_vectors
from qaviz.data.vectors import WordVectors, shipped_vectors
from qaviz.locations import SHIPPED_VECTORS

TRAINING = [example("1", "The lamp, the oil.", "Which lamp?")]
SOURCE = dict(
    zip(
        ["the", "sea", "The", ". . .", "gull", "oil", "Lamp"],
        np.random.default_rng(0).normal(size=(7, 50)).astype(np.float32),
        strict=True,
    )
)


def cosines(a, b):
    return (a * b).sum(-1) / np.linalg.norm(a, axis=-1) / np.linalg.norm(b, axis=-1)


@pytest.mark.parametrize("size", [300, 25])
def test_four_bits_keep_a_vectors_direction(tmp_path, size):
    matrix = np.random.default_rng(0).normal(size=(500, size)).astype(np.float32)
    words = [f"w{i}" for i in range(500)]
    WordVectors.quantise(words, matrix).save(tmp_path / "table")
    restored = WordVectors.load(tmp_path / "table").lookup(words)
    assert cosines(matrix, restored[:, :size]).mean() > 0.99


def glove_file(folder, header="", end="\n"):
    lines = [f"{word} {' '.join(map(str, vector))}{end}" for word, vector in SOURCE.items()]
    (folder / "glove.txt").write_bytes((header + "".join(lines)).encode())
    return folder / "glove.txt"


def spacy_model(folder):
    model = spacy.blank("en")
    for word, vector in SOURCE.items():
        model.vocab.set_vector(word, vector)
    model.to_disk(folder / "model")
    return folder / "model"


@pytest.mark.parametrize(
    "make",
    [glove_file, lambda folder: glove_file(folder, "\ufeff7 50\n", " \r\n\r\n"), spacy_model],
)
def test_a_table_takes_training_words_first(tmp_path, make):
    table = build_vectors(str(make(tmp_path)), TRAINING, limit=4)
    assert table.words == ["lamp", "the", "oil", "sea"]
    expected = np.stack([SOURCE["Lamp"], SOURCE["the"]])
    assert cosines(table.lookup(["LAMP", "The"]), expected).min() > 0.98


@pytest.mark.parametrize("line", ["oil 1", "oil 1 x", "oil 1 nan", "oil 1 2 3"])
def test_a_bad_glove_line_is_named(tmp_path, line):
    (tmp_path / "glove.txt").write_text(f"the 1 2\n{line}\n")
    with pytest.raises(QavizError, match="line 2"):
        build_vectors(str(tmp_path / "glove.txt"), TRAINING, limit=4)


def test_unknown_words_get_distinct_lasting_vectors():
    one, again, other = shipped_vectors().lookup(["Skarvqz", "skarvqz", "skarvqy"])
    assert np.array_equal(one, again)
    assert abs(cosines(one, other)) < 0.2
    # Trained models depend on these values: SHAKE-128 of no bytes starts 7f 9c 2b.
    assert shipped_vectors().lookup([""])[0, :3] == pytest.approx([-0.005, 0.285, -0.845])


def test_the_shipped_table():
    assert SHIPPED_VECTORS.stat().st_size <= 16_000_000
    assert len(shipped_vectors().words) == 100_000
    cod, fish, piano = shipped_vectors().lookup(["cod", "fish", "piano"])
    assert cosines(cod, fish) > cosines(cod, piano) + 0.3
