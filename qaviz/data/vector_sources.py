"""Building a word-vector table from a GloVe text file or a spaCy model."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.examples import Example
from qaviz.data.tokens import tokenise
from qaviz.data.vectors import WordVectors
from qaviz.exceptions import QavizError
from qaviz.files import open_text, reading

_NUMBER = re.compile(r"-?\.?\d[\d.eE+-]*")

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
            # A few of GloVe's words hold spaces. No token does, so those are passed over.
            if len(fields) <= size + 1 or _NUMBER.fullmatch(fields[-size - 1]):
                yield fields[0], partial(_numbers, fields[1:], size, f"{path}, line {number}")


def _numbers(fields: list[str], size: int, place: str) -> Array:
    with suppress(ValueError):
        vector = np.array(fields, np.float32)
        if 0 < size == len(vector) and np.isfinite(vector).all():
            return vector
    raise QavizError(f"{place}: expected a word and then {size or 'its'} numbers.")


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
