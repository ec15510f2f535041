"""Fetching SQuAD's official files."""

import logging
import os
from pathlib import Path

import pooch
import requests

from qaviz.data.datasets import DEV, TRAIN, dataset_path
from qaviz.exceptions import QavizError
from qaviz.locations import data_folder

OFFICIAL_URL = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
CHECKSUMS = {
    DEV: "md5:246adae8b7002f8679c027697b0b7cf8",
    TRAIN: "md5:62108c273c268d70893182d5cf8df740",
    "dev-v1.1": "sha1:e1621aae0683b346ee9743bd5609266ba0cc34fc",
}

pooch.get_logger().setLevel(logging.WARNING)


def source_url(name: str) -> str:
    return f"{(os.environ.get('QAVIZ_SQUAD_URL') or OFFICIAL_URL).rstrip('/')}/{name}.json"


def download(name: str) -> Path:
    """Fetch and check a file, unless the data folder has it: then that one is used as it is."""
    if name not in CHECKSUMS:
        raise QavizError(f"Unknown data set {name!r}. Choose from: {', '.join(CHECKSUMS)}.")
    if present := dataset_path(name):
        return present
    url, folder = source_url(name), data_folder()
    try:
        return Path(pooch.retrieve(url, CHECKSUMS[name], f"{name}.json", folder))
    except requests.Timeout:
        cause = "the server did not answer in time"
    except requests.RequestException as error:
        reply = error.response
        cause = "the connection failed" if reply is None else f"the server said {reply.status_code}"
    except OSError as error:
        cause = f"the file could not be written ({error.strerror or error})"
    except ValueError:
        cause = "it did not give the official file (wrong checksum)"
    raise QavizError(
        f"Could not download {url}: {cause}. Nothing was saved. "
        f"Try again, or put {name}.json in {folder} yourself."
    )
