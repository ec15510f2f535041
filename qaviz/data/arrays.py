"""Named arrays in one safetensors file, with a format version."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from qaviz.files import check_format, reading, write_bytes

Array = NDArray[Any]


def save_arrays(path: Path, arrays: dict[str, Array], version: int) -> None:
    # safetensors copies raw memory, so a strided view must be made whole first.
    whole = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_bytes(path, save(whole, metadata={"format": str(version)}))


@contextmanager
def open_arrays(path: Path, version: int) -> Iterator[dict[str, Array]]:
    """The file's arrays. One that is missing or malformed is reported as damage to the file."""
    with reading(path, SafetensorError), safe_open(path, "numpy") as stored:
        check_format(stored.metadata(), version, path)
        yield {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118


def pack(value: Any) -> Array:
    """Any JSON value as an array of bytes."""
    return np.frombuffer(zlib.compress(json.dumps(value).encode()), np.uint8)


def unpack(array: Array) -> Any:
    return json.loads(zlib.decompress(array.tobytes()))
