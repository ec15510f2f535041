"""SQuAD 2.0's dev articles in two halves: one to tune on, one only to report on.

The split is the CS224n course's, which the R-Net report used.
"""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Literal

Half = Literal["dev", "test"]

# {title: its passages' checksums}, made by `python -m benchmarks.dev_passages`.
PASSAGES_FILE = Path(__file__).with_name("dev_passages.json")

DEV_HALF = frozenset({
    "1973_oil_crisis", "Computational_complexity_theory", "European_Union_law", "Force",
    "French_and_Indian_War", "Harvard_University", "Huguenot", "Immune_system", "Imperialism",
    "Islamism", "Normans", "Packet_switching", "Scottish_Parliament", "Steam_engine", "Warsaw",
    "Yuan_dynasty",
})  # fmt: skip

TEST_HALF = frozenset({
    "Amazon_rainforest", "Black_Death", "Civil_disobedience", "Construction", "Ctenophora",
    "Economic_inequality", "Fresno,_California", "Geology",
    "Intergovernmental_Panel_on_Climate_Change", "Jacksonville,_Florida", "Oxygen", "Pharmacy",
    "Prime_number", "Private_school", "Rhine", "Sky_(United_Kingdom)", "Southern_California",
    "University_of_Chicago", "Victoria_(Australia)",
})  # fmt: skip


def is_squad_dev_passage(passage: str) -> bool:
    """Whether SQuAD 2.0 dev or 1.1 dev has this passage, whatever its title here."""
    return passage_checksum(passage) in _titles()


def half_of(passage: str) -> Half | None:
    """None for other text, and for the articles of SQuAD 1.1 dev that 2.0 dev left out."""
    title = _titles().get(passage_checksum(passage))
    return "dev" if title in DEV_HALF else "test" if title in TEST_HALF else None


def passage_checksum(passage: str) -> str:
    """Copies of SQuAD differ in spacing, and tokenised ones in case."""
    squeezed = "".join(passage.lower().split()).encode(errors="replace")
    return hashlib.blake2b(squeezed, digest_size=6).hexdigest()


@cache
def _titles() -> dict[str, str]:
    articles = json.loads(PASSAGES_FILE.read_bytes())
    return {checksum: title for title, listed in articles.items() for checksum in listed.split()}
