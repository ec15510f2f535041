"""A new release may ship another model under an old name. Results say which one they are of.

In the home folder, a shipped model's results are filed as NAME@EDITION. Those of another edition,
or of none, are listed apart, so that they are neither lost nor taken for the present model's.
"""

import json
import re
import zlib

from qaviz.data.model_folder import CONFIG_FILE
from qaviz.files import read_json
from qaviz.locations import TRAINED

EARLIER = ", earlier run"


def filed_as(model: str) -> str:
    return f"{model}@{_edition(model):08x}" if _is_shipped(model) else model


def listed_as(filed: str) -> str:
    model, edition = filed, ""
    if parts := re.fullmatch(r"(.+)@([0-9a-f]{8})", filed):
        model, edition = parts.groups()
    if not _is_shipped(model):
        return filed
    return model if filed == filed_as(model) else f"{model}{EARLIER} {edition}".rstrip()


def model_of(listed: str) -> str:
    """The name that an earlier run was made under."""
    model, earlier, _ = listed.partition(EARLIER)
    return model if earlier and _is_shipped(model) else listed


def _is_shipped(model: str) -> bool:
    return model in {config.parent.name for config in TRAINED.glob(f"*/{CONFIG_FILE}")}


def _edition(model: str) -> int:
    config = read_json(TRAINED / model / CONFIG_FILE)
    members = [_edition(member) for member in config.get("members", ())]
    return zlib.crc32(json.dumps([config, members]).encode())
