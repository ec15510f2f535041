"""A question's type, from its first question word."""

import re

QUESTION_TYPES = ("what", "who", "when", "where", "which", "how many", "how", "why", "other")

_QUESTION_WORD = re.compile(
    r"\b(?:(?P<when>when|(?:what|which) (?:year|century|decade|month|day|date))"
    r"|(?P<how_many>how (?:many|much)|what percent(?:age)?)"
    r"|(?P<who>who|whom|whose)|(?P<what>what)|(?P<which>which)|(?P<where>where)"
    r"|(?P<why>why)|(?P<how>how))\b"
)


def question_type(question: str) -> str:
    found = _QUESTION_WORD.search(" ".join(question.lower().split()))
    return str(found.lastgroup).replace("_", " ") if found else "other"
