"""Sentence boundaries, without spaCy: importing it imports torch, which browsing must not."""

import re

from qaviz.data.examples import Span

LOOK_BACK = 200  # characters, enough for a web address

_BOUNDARY = re.compile(
    r"""(?P<stop>[.!?])(?P<closing>["'”’)\]]{0,3}(?:\[[^\]\s]{1,8}\])?)(?P<gap>\s*)"""
    r"""(?=["'“‘(\[]?(?P<next>\w.{0,12}))|[。！？।][”’」』）]{0,3}\s*|\n\s*\n\s*"""
)
# These end the text before a full stop. The first kind may come before a capital too.
_TITLES = "Mr|Mrs|Ms|Dr|Prof|St|Mt|Gen|Col|Lt|Rev|Jr|Sr|Fig"
_TITLE = re.compile(rf"\b(?:[A-Z]|{_TITLES}|No|vs?|ca?|e\.g|i\.e)$")
_ABBREVIATION = re.compile(
    rf"""(?<![\w'’])(?i:{_TITLES}|[a-z]|[b-df-hj-np-tv-xz]{{2,5}}|etc|al|approx|apx|appx|dept|esp|est
        |incl?|co|corp|bros|ave|eg|ie|ex|viz|var|subsp|vol|eds?|eq|ref|resp|misc|max|mins?|secs?
        |temp|med|oz|gal|cu|yds?|yrs?|mos?|ea|doz|dia|deg
        |jan|feb|apr|aug|sept?|oct|nov|dec)$
    |\d[\s-]?(?:in|oz|ft|lbs?|qt)$|\b[A-Z][a-z]{{1,2}}$|\w\.\w$
    |(?:^|[\n:.!?])\s*\d\d?$  # the number of a list's item""",
    re.VERBOSE,
)
_ADDRESS = re.compile(r"://|www\.|@|doi:|\.\w+/")
# With no space, "it.The" starts a sentence, and "amazon.com", "Ph.D" and "ASP.NET" do not.
_OPENING = re.compile(
    r"""(?!(?:Com|COM|Net|NET|Org|ORG)\b)(?:[A-Z][a-z]+\b|[AI](?:['’]|\s)|[A-Z]{4}|[A-Z]{2,}[\s:,])
    |(?:i|it|its|the|this|that|there|these|they|we|you|my|if|but|and|so|when|also|however|overall)
    [\s,'’]|\d\d?(?:\)|\.\s)""",
    re.VERBOSE,
)


def sentences_around(span: Span, text: str) -> Span:
    """The whole sentences that `span` touches."""
    touched = [sentence for sentence in sentence_spans(text) if sentence.overlaps(span)]
    return Span(touched[0].start, touched[-1].end)


def sentence_spans(text: str) -> list[Span]:
    """Consecutive spans that cover `text`, one a sentence."""
    ends = (found.end() for found in _BOUNDARY.finditer(text) if _ends_sentence(found, text))
    starts = [0, *(end for end in ends if end < len(text))]
    return [Span(start, end) for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def _ends_sentence(boundary: re.Match[str], text: str) -> bool:
    if not boundary["stop"] or boundary["gap"].count("\n") > 1:
        return True
    at, following, is_full_stop = boundary.start(), boundary["next"], boundary["stop"] == "."
    if is_full_stop and _TITLE.search(text, max(0, at - 5), at):
        return False
    if boundary["gap"] and not following[0].islower():
        return True
    before = text[max(0, at - LOOK_BACK) : at]
    if not following[0].isupper() and _continues(before, is_full_stop, boundary["closing"]):
        return False
    if boundary["gap"]:
        return True
    if text[boundary.end()] == "[":  # a footnote's mark
        return False
    chunk = re.split(r"\s", before)[-1]
    is_decimal = following[0].isdigit() and not chunk[-1:].isalpha()
    return bool(chunk and _OPENING.match(following)) and not (is_decimal or _ADDRESS.search(chunk))


def _continues(before: str, is_full_stop: bool, closing: str) -> bool:
    """Whether a stop with no capital after it is inside its sentence."""
    if closing or before.rstrip().endswith("."):  # “Why?” he asked; or an ellipsis
        return True
    if is_full_stop:
        return bool(_ABBREVIATION.search(before, max(0, len(before) - 12)))
    return bool(re.search(r"(?:\b[A-Z][a-z]+|\d\)?)$", before[-20:]))  # Yahoo!, or a factorial
