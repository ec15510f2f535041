"""The phrases and markers by which data and systems say that there is no answer."""

import re
from collections import Counter
from collections.abc import Collection

MAX_LENGTH = 100  # characters

# Both match a whole text, in lower case and with only its letters.
_SOURCE = "(?:in|from|basedon)(?:the|this)?(?:given|provided)?(?:context|passage|text|document)"
_PHRASE = re.compile(
    "(?:(?:thereis)?noanswer(?:found|available|given|provided|possible)?|answernotfound"
    "|(?:(?:the|this)question)?(?:is)?(?:unanswerable|notanswerable|cannotbeanswered)"
    f"|(?:i)?can(?:no)?tanswer|idon(?:o)?tknow)(?:{_SOURCE})?"
    f"|(?:(?:the)?answer(?:is)?)?not(?:found|mentioned|stated|given|available)?{_SOURCE}"
)
# These may also be what a question asks for, so a gold answer that is one stays an answer.
_PLACEHOLDER = re.compile(
    "empty|none|null|nil|nan|na|unknown|impossible|cls"
    "|not(?:found|mentioned|stated|specified|given|available)|notenoughinformation"
)
_NOT_LETTER = re.compile(r"[\W_]+")
_LAST_WORDS = re.compile(r"(?<=[\s.!?])(?=(\S+(?: \S+)?)\s*$)")


def says_no_answer(text: str, passage: str, *, placeholders: bool) -> bool:
    """Whether `text` is such a phrase, and not a span of the passage that reads like one."""
    if not _is_phrase(text, placeholders):
        return False
    words = text.strip().rstrip(".")
    case = re.NOFLAG if words.isupper() else re.IGNORECASE
    return not re.search(rf"(?<!\w){re.escape(words)}(?!\w)", passage, case)


def appended_marker(passages: Collection[str]) -> str | None:
    """A marker that ends every passage, for answers to point at, as in QuAC and SubjQA."""
    first = next(iter(passages))
    for marker in _LAST_WORDS.findall(first[-MAX_LENGTH:]):
        is_own_word = marker[-1] not in ".!?" and marker[0] not in ".!?"
        # One passage may just happen to end in "unknown".
        is_telling = len(passages) > 1 or not marker.islower() or _is_phrase(marker, False)
        if is_own_word and is_telling and _is_phrase(marker, True):
            if all(passage.rstrip().endswith(marker) for passage in passages):
                return str(marker)
    return None


def counted(phrases: Counter[str]) -> str:
    return ", ".join(f"{text!r} ({count:,})" for text, count in phrases.most_common(5))


def _is_phrase(text: str, placeholders: bool) -> bool:
    if len(text) > MAX_LENGTH:
        return False
    letters = _NOT_LETTER.sub("", text.lower())
    if _PHRASE.fullmatch(letters):
        return True
    return placeholders and (text.strip() == "<s>" or bool(_PLACEHOLDER.fullmatch(letters)))
