"""Cutting a long passage into overlapping windows."""

from collections.abc import Sequence

from qaviz.data.examples import Span

WORD_START_REACH = 8  # tokens; a window starts up to this far back, so as not to split a word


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
