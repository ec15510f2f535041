"""The passage's words for the words that a question has reworded."""

from collections.abc import Sequence
from itertools import product

from qaviz.analysis.diagnosis.meaning import CLOSE, Link, cosine
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.slots import slot_fit
from qaviz.analysis.diagnosis.words import Kind, Word

# What one shared neighbour adds to a cosine: a sure slot is enough with almost no likeness.
NEIGHBOUR_WEIGHT = 0.1
MAX_LINKS = 2


def counterparts(reworded: Sequence[Word], question: Question, match: Match) -> list[Link]:
    """The likeliest pairs by meaning and slot, with no word in two of them."""
    fit = slot_fit(question.words, match.sentence.words)
    spare = [word for word in match.spare if word.kind is Kind.PLAIN]
    scores = {
        Link(*pair): cosine(*pair) + NEIGHBOUR_WEIGHT * fit(pair)
        for pair in product(reworded, spare)
    }
    links: list[Link] = []
    for link in sorted(scores, key=scores.__getitem__, reverse=True):
        if scores[link] < CLOSE or len(links) == MAX_LINKS:
            break
        if not any(link.asked == old.asked or link.stated == old.stated for old in links):
            links.append(link)
    return links
