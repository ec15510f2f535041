"""Where SQuAD's files and the bundled sample are, and what identifies any data set."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from qaviz.data.examples import Example
from qaviz.exceptions import QavizError
from qaviz.locations import PACKAGE, data_folder

DEV = "dev-v2.0"
TRAIN = "train-v2.0"
SAMPLE = "sample"
BUILT_IN = {DEV: "SQuAD 2.0 dev", SAMPLE: "Bundled sample"}
TRAIN_LABEL = "SQuAD 2.0 train"
RESERVED_NAMES = (*BUILT_IN, *BUILT_IN.values(), TRAIN, TRAIN_LABEL, "dev-v1.1")


def dataset_path(name: str) -> Path | None:
    """The file of the sample or of one of SQuAD's sets, if it is on this machine."""
    if name == SAMPLE:
        return PACKAGE / "data" / "sample.json"
    candidates = (data_folder() / f"{name}{ending}" for ending in (".json", ".json.gz"))
    return next((path for path in candidates if path.is_file()), None)


def find_data(name_or_file: str | Path) -> Path:
    """A data file, given by its path, or as `sample` or `dev-v2.0`."""
    if str(name_or_file) not in BUILT_IN or Path(name_or_file).is_file():
        return Path(name_or_file)
    if path := dataset_path(str(name_or_file)):
        return path
    raise QavizError(f"The data set {name_or_file} is not here. Run `qaviz download`.")


def fingerprint_of(examples: Sequence[Example]) -> str:
    """Of the questions with their ids, passages and gold answers, in any order."""

    @cache
    def digest_of(passage: str) -> str:
        return hashlib.sha256(passage.encode(errors="surrogatepass")).hexdigest()

    digest = hashlib.sha256()
    for e in sorted(examples, key=lambda example: example.id):
        golds = {(g.text, *((g.span.start, g.span.end) if g.span else ())) for g in e.answers}
        digest.update(
            ascii((e.id, digest_of(e.passage), e.question, e.labelled, sorted(golds))).encode()
        )
    return digest.hexdigest()[:32]


def all_answerable(examples: Sequence[Example]) -> bool:
    """It has gold answers, and no question that is known to have none."""
    labelled = [example for example in examples if example.labelled]
    return bool(labelled) and all(example.answers for example in labelled)
