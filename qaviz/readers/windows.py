"""Cutting a long passage into overlapping windows, and ranking them by the question's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from qaviz.data.arrays import Array
from qaviz.data.examples import Span
from qaviz.data.sentences import sentence_spans
from qaviz.data.tokens import tokenise
from qaviz.models.decoding import LONGEST_CAP

WHOLE_TOKENS = 600  # a passage up to this long is one window
WINDOW_TOKENS = 150  # a paragraph, which is what the models learned on
SENTENCE_TOKENS = 60  # a longer sentence counts as several
WORD_START_REACH = 8  # tokens; a window starts up to this far back, so as not to split a word

# In log odds of answering, and chosen on SQuAD's dev half.
MATCH_WEIGHT = 0.8
PAIR_WEIGHT = 0.5  # of two words in a row, beside one word
HOPELESS_PRIOR = -6
BEST_WINDOWS = 4

STEM_LETTERS = 5
_FUNCTION_WORDS = (
    "what which who whom whose when where why how many much name type kind called "
    "do does did is are was were be been has have had the a an of in to"
)


@dataclass(frozen=True, eq=False)
class _Sentences:
    bounds: Array  # [sentences + 1], in tokens
    starts: Array  # [sentences], in characters
    stems: Array  # [tokens], numbered
    numbers: dict[str, int]


def sentence_windows(text: str, longest_answer: int) -> list[Span]:
    """Windows of whole sentences that overlap by about half. Any answer is whole in one."""
    if len(text) <= WHOLE_TOKENS or len(tokenise(text).words) <= WHOLE_TOKENS:
        return [Span(0, len(text))]
    overlap = min(longest_answer, LONGEST_CAP)
    size = max(WINDOW_TOKENS, overlap + 2 * SENTENCE_TOKENS)
    bounds, edges = _sentences(text).bounds, [0, *_sentences(text).starts[1:].tolist(), len(text)]
    windows: list[Span] = []
    first = 0
    while True:
        last = int(bounds.searchsorted(bounds[first] + size, "right")) - 1
        windows.append(Span(edges[first], edges[last]))
        if last == len(bounds) - 1:
            return windows
        inner = bounds[first + 1 : bounds.searchsorted(bounds[last] - overlap, "right")]
        first += 1 + int(abs(2 * inner - bounds[first] - bounds[last]).argmin())


def lexical_priors(passage: str, question: str, windows: Sequence[Span]) -> dict[Span, float]:
    """The windows worth reading, each with a prior that falls as it matches the question less.

    Among many windows some will offer a plausible answer by chance, on another subject.
    """
    if len(windows) == 1:
        return {windows[0]: 0}
    matches = _matches(passage, question, windows)
    priors = MATCH_WEIGHT * (matches - matches.max())
    chosen = set(np.argsort(-priors, kind="stable")[:BEST_WINDOWS].tolist())
    covered = 0  # The rest of the text that has a chance is read once, without the overlaps.
    for number, window in enumerate(windows):
        is_needed = number + 1 == len(windows) or windows[number + 1].start > covered
        if number in chosen or (is_needed and priors[number] > HOPELESS_PRIOR):
            chosen.add(number)
            covered = window.end
    return {windows[number]: float(priors[number]) for number in sorted(chosen)}


def _matches(passage: str, question: str, windows: Sequence[Span]) -> Array:
    """The rarity of the question's terms that a window holds, plus that of its best sentence's."""
    text = _sentences(passage)
    words, common = [word.lower() for word in tokenise(question).words], _FUNCTION_WORDS.split()
    asked = [text.numbers.get(word[:STEM_LETTERS], -1) for word in words]
    telling = {n for n, w in zip(asked, words, strict=True) if w[0].isalnum() and w not in common}
    pairs, following = set(pairwise(asked)), np.roll(text.stems, -1)
    found = [text.stems == stem for stem in telling]
    found += [(text.stems == one) & (following == other) for one, other in pairs]
    if not found:
        return np.zeros(len(windows))
    held = np.logical_or.reduceat(found, text.bounds[:-1], axis=1).T  # [sentences, terms]
    rarity = np.log((len(held) + 1) / (held.sum(axis=0) + 0.5))
    rarity[len(telling) :] *= PAIR_WEIGHT
    firsts = (text.starts.searchsorted([window.start for window in windows], "right") - 1).clip(0)
    ends = text.starts.searchsorted([window.end for window in windows]).clip(firsts + 1)
    parts = (held[first:end] for first, end in zip(firsts, ends, strict=True))
    return np.array([part.any(axis=0) @ rarity + (part @ rarity).max() for part in parts])


@lru_cache(maxsize=2)  # Questions on one passage come together.
def _sentences(text: str) -> _Sentences:
    tokens = tokenise(text)
    starts = np.array([start for start, _ in tokens.offsets])
    ends = np.unique(starts.searchsorted([0, *(span.end for span in sentence_spans(text))]))
    bounds = [0]
    for first, end in pairwise(ends.tolist()):
        parts = -(-(end - first) // SENTENCE_TOKENS)
        bounds += [first + (end - first) * (part + 1) // parts for part in range(parts)]
    numbers: dict[str, int] = {}
    stems = [numbers.setdefault(word.lower()[:STEM_LETTERS], len(numbers)) for word in tokens.words]
    return _Sentences(np.array(bounds), starts[bounds[:-1]], np.array(stems), numbers)


def overlapping(
    text: str, offsets: Sequence[tuple[int, int]], size: int, overlap: int
) -> list[Span]:
    """Windows of at most `size` tokens. Any `overlap` tokens in a row are whole in one of them."""
    windows, first = [], 0
    while first + size < len(offsets):
        windows.append(Span(offsets[first][0] if first else 0, offsets[first + size - 1][1]))
        latest = first + size - overlap
        nearby = range(latest, max(first, latest - WORD_START_REACH), -1)
        first = next((i for i in nearby if offsets[i - 1][1] < offsets[i][0]), latest)
    return [*windows, Span(offsets[first][0] if first else 0, len(text))]


def window_at(span: Span, windows: Sequence[Span]) -> Span:
    """The window that holds `span` with the most text on either side."""
    return max(windows, key=lambda window: min(span.start - window.start, window.end - span.end))
