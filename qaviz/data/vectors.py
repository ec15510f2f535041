"""The word-vector table that every model shares, at four bits a value."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from qaviz.data.arrays import Array, open_arrays, pack, save_arrays, unpack
from qaviz.exceptions import QavizError
from qaviz.locations import SHIPPED_VECTORS, VECTORS_FILE

FORMAT = 1
LEVELS = 16
UNKNOWN_RANGE = 1.275  # an unknown word's values are uniform from minus this to this


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A value is `levels[code] * scales[row]`; each byte of `codes` holds two codes."""

    words: list[str]
    codes: Array
    scales: Array
    levels: Array

    @classmethod
    def quantise(cls, words: list[str], matrix: Array) -> "WordVectors":
        matrix = np.pad(matrix, ((0, 0), (0, matrix.shape[1] % 2)))
        scales = np.sqrt(np.square(matrix).mean(axis=1)).clip(min=1e-4)
        values = matrix / scales[:, None]
        levels = _lloyd_levels(values[:: max(1, len(values) // 5000)].ravel())
        codes = _nearest_level(values, levels).astype(np.uint8)
        # Tables differ in overall size; at a typical value of 1, one recipe suits them all.
        scales = (scales / scales.mean()).astype(np.float16)
        return cls(words, codes[:, 0::2] << 4 | codes[:, 1::2], scales, levels)

    @classmethod
    def load(cls, path: Path) -> "WordVectors":
        with open_arrays(path, FORMAT) as stored:
            return cls(unpack(stored["words"]), stored["codes"], stored["scales"], stored["levels"])

    def save(self, path: Path) -> None:
        arrays = {"codes": self.codes, "scales": self.scales, "levels": self.levels}
        save_arrays(path, {"words": pack(self.words), **arrays}, FORMAT)

    @property
    def size(self) -> int:
        return int(self.codes.shape[1]) * 2

    @cached_property
    def fingerprint(self) -> str:
        """Ties a model to the table it was trained with."""
        return hashlib.sha256(self.codes.tobytes()).hexdigest()[:16]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def knows(self, word: str) -> bool:
        return word in self._rows or word.lower() in self._rows

    def lookup(self, words: Sequence[str]) -> Array:
        """[words, size]. An unknown word gets a vector of its own, the same every time."""
        known = self._rows
        rows = np.array([known.get(word, known.get(word.lower(), -1)) for word in words], np.int64)
        packed = self.codes[rows]
        codes = np.stack([packed >> 4, packed & 15], axis=-1).reshape(len(rows), self.size)
        matrix: Array = self.levels[codes] * self.scales[rows, None].astype(np.float32)
        for index in np.flatnonzero(rows < 0).tolist():
            matrix[index] = _hashed_vector(words[index].lower(), self.size)
        return matrix


@cache
def shipped_vectors() -> WordVectors:
    return WordVectors.load(SHIPPED_VECTORS)


def keep_vectors(vectors: WordVectors, folder: Path) -> None:
    """Store a user's own table in `folder`; the shipped one need not be copied."""
    if vectors.fingerprint != shipped_vectors().fingerprint:
        vectors.save(folder / VECTORS_FILE)


def find_vectors(fingerprint: str, folder: Path) -> WordVectors:
    """The table that the contents of `folder` were made with."""
    if shipped_vectors().fingerprint == fingerprint:
        return shipped_vectors()
    vectors = WordVectors.load(folder / VECTORS_FILE)
    if vectors.fingerprint != fingerprint:
        raise QavizError(f"{folder / VECTORS_FILE} is not the table that {folder} was made with.")
    return vectors


def _hashed_vector(word: str, size: int) -> Array:
    # A hash, unlike a seeded generator, cannot change between library releases.
    noise = np.frombuffer(hashlib.shake_128(word.encode()).digest(size), np.uint8)
    return (noise.astype(np.float32) - 127.5) / (127.5 / UNKNOWN_RANGE)


def _nearest_level(values: Array, levels: Array) -> Array:
    return np.searchsorted((levels[1:] + levels[:-1]) / 2, values)


def _lloyd_levels(values: Array) -> Array:
    """The levels that minimise squared error: closer together where values are common."""
    levels = np.linspace(-2.7, 2.7, LEVELS)
    for _ in range(20):
        codes = _nearest_level(values, levels)
        counts = np.bincount(codes, minlength=LEVELS)
        sums = np.bincount(codes, values, minlength=LEVELS)
        levels = np.where(counts > 0, sums / counts.clip(min=1), levels)
    return levels.astype(np.float32)
