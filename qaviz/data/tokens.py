"""Tokens with character offsets."""

import re
import threading
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language

# Invisible characters and lone surrogates separate words as spaces do. spaCy's affix
# search is quadratic in a chunk's length, so a very long chunk is read in parts.
_CHUNK = re.compile(r"[^\s\x00-\x1f\u200b\u2060\ufeff\ud800-\udfff]{1,100}")
# Answers often start or end at these, where spaCy would not split.
_EXTRA_INFIXES = (r"[-–—−/()\[\]\"“”;]", r"(?<=[a-z]{2})[.,:](?=[A-Z0-9\[])")
_PLAIN_WORD = re.compile(r"([A-Za-z]*[a-z])([,.?]?)")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\u00ad": None})
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han: the scripts that put no space between words.
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_SPACED_WORD = re.compile(rf"[^\W\d_{UNSPACED}]+")
_SPACY_LOCK = threading.Lock()


@dataclass(frozen=True)
class Tokens:
    """`words[i]` is the plain form of the text at `offsets[i]`."""

    words: list[str]
    offsets: list[tuple[int, int]]


@lru_cache(maxsize=4)  # One answer asks for its texts' tokens several times.
def tokenise(text: str) -> Tokens:
    words, offsets = [], []
    for chunk in _CHUNK.finditer(text):
        position = chunk.start()
        for word, length in _split(chunk.group()):
            words.append(word)
            offsets.append((position, position + length))
            position += length
    return Tokens(words, offsets)


def storable(text: str) -> str:
    """Half an emoji, which a cut in UTF-16 leaves, cannot be encoded. Offsets do not change."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


@lru_cache(maxsize=4)  # A passage's questions come together.
def is_unspaced(text: str) -> bool:
    """Whether it is written without spaces between words, and does not just quote such a name."""
    if text.isascii() or not UNSPACED_LETTER.search(text):
        return False
    return len(UNSPACED_LETTER.findall(text)) > len(_SPACED_WORD.findall(text))


def has_tokens(text: str) -> bool:
    return _CHUNK.search(text) is not None


@lru_cache(maxsize=200_000)
def _split(chunk: str) -> tuple[tuple[str, int], ...]:
    plain = _PLAIN_WORD.fullmatch(chunk)  # Most are, and need not wait for spaCy's rules.
    if plain and _special_cases().isdisjoint((chunk, plain[1])):
        return tuple((piece, len(piece)) for piece in plain.groups() if piece)
    # The zone frees the strings that spaCy would keep for good; it is not thread-safe.
    with _SPACY_LOCK, _english().memory_zone():
        pieces = [token.text for token in _english().tokenizer(chunk)]
    return tuple((_plain(piece), len(piece)) for piece in pieces)


def _plain(word: str) -> str:
    """Curly quotes, ligatures and decomposed accents read as their ordinary forms."""
    return unicodedata.normalize("NFKC", word.translate(_TYPOGRAPHY)) or word


@cache
def _special_cases() -> frozenset[str]:
    return frozenset(_english().tokenizer.rules)  # type: ignore[union-attr]


@cache
def _english() -> "Language":
    import spacy  # Slow to import, and absent where prepared arrays are trained on.

    english = spacy.blank("en")
    infixes = [*(english.Defaults.infixes or ()), *_EXTRA_INFIXES]
    english.tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer  # type: ignore[union-attr]
    return english
