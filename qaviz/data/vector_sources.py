"""Building a word-vector table from a GloVe text file or a spaCy model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.examples import Example
from qaviz.data.tokens import tokenise
from qaviz.data.vectors import WordVectors
from qaviz.exceptions import QavizError
from qaviz.files import open_text, reading

# A word, and a way to get its vector: most of a source's lines are never parsed.
Entry = tuple[str, Callable[[], Array]]


def build_vectors(source: str, examples: Sequence[Example], limit: int) -> WordVectors:
    """Keep the training text's words, commonest first, then the source's in its own order.

    Words are lower-cased; of a word's case variants, the source's first one wins.
    """
    texts = {text for example in examples for text in (example.passage, example.question)}
    counts = Counter(word.lower() for text in texts for word in tokenise(text).words)
    path = Path(source)
    found: dict[str, Array] = {}
    with reading(path):
        for spelling, vector in _glove(path) if path.is_file() else _spacy(source):
            word = spelling.lower()
            if word not in found and (word in counts or len(found) < limit):
                found[word] = vector()
    if not found:
        raise QavizError(f"{source} holds no word vectors.")
    in_training = sorted(found.keys() & counts.keys(), key=lambda word: (-counts[word], word))
    words = list(islice(dict.fromkeys(chain(in_training, found)), limit))
    return WordVectors.quantise(words, np.stack([found[word] for word in words]))


def _glove(path: Path) -> Iterator[Entry]:
    size = 0
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            fields = line.replace("\t", " ").strip(" \r\n").split(" ")
            is_word2vec_header = not size and len(fields) == 2 and "".join(fields).isdigit()
            if fields == [""] or is_word2vec_header:
                continue
            size = size or len(fields) - 1

            def vector(fields: list[str] = fields, number: int = number, size: int = size) -> Array:
                return _numbers(fields, size, f"{path}, line {number}")

            # A few of GloVe's words hold spaces, so the values are counted from the right.
            yield " ".join(fields[:-size]), vector


def _numbers(fields: list[str], size: int, place: str) -> Array:
    try:
        vector = np.array(fields[-size:], np.float32)
    except ValueError:
        vector = np.array([np.nan])
    if not 0 < size < len(fields) or not np.isfinite(vector).all():
        raise QavizError(f"{place}: expected a word and then {size or 'its'} numbers.")
    return vector


def _spacy(source: str) -> Iterator[Entry]:
    import spacy

    if (Path(source) / "vocab").is_dir():
        vocab = spacy.vocab.Vocab().from_disk(Path(source) / "vocab")
    elif spacy.util.is_package(source):
        vocab = spacy.load(source).vocab
    else:
        raise QavizError(f"{source} is not a GloVe file, a spaCy model's folder or its name.")
    table = np.asarray(vocab.vectors.data)
    for key, row in vocab.vectors.key2row.items():  # Keys, unlike rows, go by frequency.
        yield vocab.strings[key], table[row].copy
