"""How far a question departs from the wording around its gold answer, and in which words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from qaviz.analysis.diagnosis.editing import replace
from qaviz.analysis.diagnosis.meaning import CLOSE, Link, likeness, slot_fit
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.synonyms import are_synonyms
from qaviz.analysis.diagnosis.words import Word, ordinary, stems
from qaviz.data.examples import Span

# A missing word counts for less if another sentence has it, or if it only names the answer's type.
ELSEWHERE_WEIGHT = 0.5
ANSWER_TYPE_WEIGHT = 0.25
# A repeated name or number says little about the rest of the wording.
NAME_WEIGHT = 0.2
# Keeps one light word from being the whole share.
SMOOTHING = 0.25
LINK_WEIGHT = 0.5
ECHO_WEIGHT = 0.1
# Distances from the gold answer, in words.
LINK_REACH = 8
ECHO_REACH = 4
# What one shared neighbour adds to a likeness: a sure slot is enough with almost none.
NEIGHBOUR_WEIGHT = 0.1
MAX_LINKS = 2


@dataclass(frozen=True, slots=True)
class Rewording:
    passage: Passage
    question: Question
    match: Match
    gold: Span

    @property
    def strength(self) -> float:
        """The share of words reworded, raised by a stand-in near the answer, lowered by echoes.

        A question word right beside the answer leads to it, however much else is reworded.
        """
        reworded = ordinary(self.match.missing)
        if not reworded:
            return 0
        weight = sum(map(self._weight, reworded))
        kept = len(ordinary(self.match.shared))
        names = len(self.match.shared) - kept
        share = weight / (weight + kept + NAME_WEIGHT * names + SMOOTHING)
        stand_ins = set(ordinary(self._around(LINK_REACH))).intersection(self.match.spare)
        link = max((likeness(*pair) for pair in product(reworded, stand_ins)), default=0)
        echoes = stems(self.question.echoes(self._around(ECHO_REACH)))
        return share + LINK_WEIGHT * link - ECHO_WEIGHT * len(echoes)

    def finding(self) -> Finding:
        reworded = sorted(ordinary(self.match.missing), key=self._weight, reverse=True)
        if links := self._links(reworded):
            asked, stated = [link.asked for link in links], [link.stated for link in links]
            evidence = (
                f"The question says {listing(asked)} where the gold answer's sentence "
                f"has {listing(stated)}."
            )
            # An edit that used the gold answer's own word would give the answer away.
            edits = [replace(*link) for link in links if not link.stated.span.overlaps(self.gold)]
            return Finding(
                "semantic_relation", evidence, marks(stated), marks(asked), "", tuple(edits)
            )
        evidence = (
            f"The gold answer's sentence lacks the question's {listing(reworded)}. "
            f"The link to {quote(self.gold.of(self.passage.text))} has to be made by meaning."
        )
        return Finding("semantic_relation", evidence, [self.gold], marks(reworded))

    def _weight(self, word: Word) -> float:
        weight = ELSEWHERE_WEIGHT if word.stem in self.passage.stems else 1
        # With no other word to go by, the type is what decides: a kind-of link.
        is_minor = word in self.question.answer_type and ordinary(self.match.shared)
        return weight * (ANSWER_TYPE_WEIGHT if is_minor else 1)

    def _around(self, reach: int) -> list[Word]:
        """The words of the sentence on either side of the gold answer."""
        sentence = set(self.match.sentence.words)
        nearby = self.passage.words_in(self.gold, reach)
        return [word for word in nearby if word in sentence and not word.span.overlaps(self.gold)]

    def _links(self, reworded: Sequence[Word]) -> list[Link]:
        """The likeliest counterparts by meaning and slot, with no word in two pairs."""
        fit = slot_fit(self.question.words, self.match.sentence.words)
        scores = {
            Link(*pair): likeness(*pair) + NEIGHBOUR_WEIGHT * fit(pair)
            for pair in product(reworded, ordinary(self.match.spare))
            # A word that another sentence has is more often context than rewording.
            if pair[0].stem not in self.passage.stems or are_synonyms(*pair)
        }
        links: list[Link] = []
        for link in sorted(scores, key=scores.__getitem__, reverse=True):
            if scores[link] < CLOSE or len(links) == MAX_LINKS:
                break
            if not any(stems(link) & stems(old) for old in links):
                links.append(link)
        return links
