"""The results that come with qaviz. Only `tools/refresh_shipped.py` writes them."""

from functools import cache
from typing import Any

from qaviz.data.datasets import DEV
from qaviz.files import read_record
from qaviz.locations import TRAINED

FORMAT = 1
FOLDER = TRAINED / "results"
INDEX_FILE = FOLDER / "index.json"
# The runs on a data set share these columns, which are kept once, in this file of its folder.
QUESTIONS_FILE = "questions.parquet"
QUESTION_COLUMNS = {"id", "title", "question_type", "answerable", "passage_checksum"}
QUESTION_COLUMNS |= {"question_checksum", "answer_type", "answer_words", "passage_words"}
QUESTION_COLUMNS |= {"overlap", "unknown_words"}


@cache
def shipped_index() -> dict[str, Any]:
    """`results` are rows like the home's. `datasets` has each one's fingerprint, and the MD5 of
    files that are known to hold it."""
    return read_record(INDEX_FILE, FORMAT, dict)


def squad_dev() -> str:
    """The fingerprint of SQuAD 2.0 dev, whatever file the user has under that name."""
    return str(shipped_index()["datasets"][DEV]["fingerprint"])
