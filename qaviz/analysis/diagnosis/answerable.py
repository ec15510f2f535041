"""Rules for a model that abstained or answered elsewhere, on a question with an answer."""

from collections.abc import Sequence

from qaviz.analysis.diagnosis.counterparts import counterparts
from qaviz.analysis.diagnosis.editing import replace
from qaviz.analysis.diagnosis.meaning import CLOSE, Link, closest_link
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.words import Kind, Word, content, stems
from qaviz.data.examples import Span
from qaviz.scoring import scored_words

# The share of the question's ordinary words that must be reworded for that to be the cause.
# A wrong span has a rival explanation, the look-alike, so it takes more.
REWORDED_SHARE_ABSTAINED = 0.5
REWORDED_SHARE_ELSEWHERE = 0.75
# Distances, in words.
ADJACENT = 4
NEAR = 12


def explain_abstention(passage: Passage, question: Question, gold: Span) -> Finding:
    match = question.match(passage.sentence_at(gold))
    reworded = _rewordable(passage.lacks(match.missing))
    adjacent = passage.words_in(gold, ADJACENT)
    if _share(reworded, match) >= REWORDED_SHARE_ABSTAINED or _link(reworded, match, adjacent):
        return _rewording(passage, question, match, reworded, gold)
    return (
        _scattering(passage, match) or _plain_statement(question, match) or _no_cause(passage, gold)
    )


def explain_wrong_span(
    passage: Passage, question: Question, predicted: Span, gold: Span
) -> Finding:
    same_words = _same_words(passage, question, predicted, gold)
    if also_right := same_words or _listed_together(passage, predicted, gold):
        return also_right
    match = question.match(passage.sentence_at(gold))
    reworded = _rewordable(passage.lacks(match.missing))
    if _share(reworded, match) >= REWORDED_SHARE_ELSEWHERE:
        return _rewording(passage, question, match, reworded, gold)
    if not match.shared and (scattering := _scattering(passage, match)):
        return scattering
    return _look_alike(passage, question, predicted, gold) or _no_cause(passage, gold)


def _share(reworded: list[Word], match: Match) -> float:
    return len(reworded) / max(1, len(reworded) + len(_rewordable(match.shared)))


def _link(reworded: list[Word], match: Match, nearby: Sequence[Word]) -> Link | None:
    spare = stems(match.spare)
    return closest_link(reworded, [word for word in nearby if word.stem in spare], CLOSE)


def _rewording(
    passage: Passage, question: Question, match: Match, reworded: list[Word], gold: Span
) -> Finding:
    evidence = f"The passage never uses the question's {listing(reworded, 'or')}. "
    if links := counterparts(reworded, question, match):
        pairs = (f"{quote(link.stated.text)} for {quote(link.asked.text)}" for link in links)
        evidence += f"The gold answer's sentence has {' and '.join(pairs)}."
        stated = [link.stated.span for link in links]
        asked = [*marks(reworded), *(link.asked.span for link in links)]
        edits = tuple(replace(*link) for link in links if not link.stated.span.overlaps(gold))
        return Finding("semantic_relation", evidence, stated, asked, question_edits=edits)
    evidence += f"The link to {quote(gold.of(passage.text))} has to be made by meaning."
    return Finding("semantic_relation", evidence, [gold], marks(reworded))


def _scattering(passage: Passage, match: Match) -> Finding | None:
    elsewhere = [word for word in match.missing if word.stem in passage.stems]
    if len(elsewhere) <= len(match.shared):
        return None
    evidence = (
        f"The passage has the question's {listing(elsewhere)} only outside the gold answer's "
        "sentence, so several sentences may have to be combined."
    )
    return Finding("other", evidence, question_marks=marks(elsewhere))


def _plain_statement(question: Question, match: Match) -> Finding | None:
    echoes = question.echoes(match.sentence.words)
    if not echoes:
        return None
    lead_in = ", including" if len(match.shared) > len(marks(echoes)) else ":"
    evidence = f"The gold answer's sentence has {match.tally}{lead_in} {listing(echoes)}."
    return Finding("missed_answer", evidence, marks(echoes), _asked_marks(question, echoes))


def _same_words(
    passage: Passage, question: Question, predicted: Span, gold: Span
) -> Finding | None:
    ours, theirs = (stems(content(passage.words_in(span))) for span in (predicted, gold))
    shorter, longer = sorted((ours, theirs), key=len)
    if not shorter <= longer or shorter <= question.stems:
        return None
    evidence = (
        f"{quote(predicted.of(passage.text))} shares its wording with the gold answer "
        f"{quote(gold.of(passage.text))} but stands elsewhere. It may be right in another form."
    )
    return Finding("other", evidence, [predicted, gold])


def _listed_together(passage: Passage, predicted: Span, gold: Span) -> Finding | None:
    gap = Span(min(predicted.end, gold.end), max(predicted.start, gold.start))
    if scored_words(gap.of(passage.text)) not in (["and"], ["or"], ["as", "well", "as"]):
        return None
    evidence = (
        f"The passage lists {quote(predicted.of(passage.text))} together with the gold answer "
        f"{quote(gold.of(passage.text))}, so both may be right."
    )
    return Finding("other", evidence, [predicted, gold])


def _look_alike(
    passage: Passage, question: Question, predicted: Span, gold: Span
) -> Finding | None:
    nearby = question.echoes(passage.words_in(predicted, NEAR))
    if not nearby:
        return None
    nearby.sort(key=lambda word: max(predicted.start - word.end, word.start - predicted.end))
    evidence = (
        f"The model took {quote(predicted.of(passage.text))}, which stands near the question's "
        f"{listing(nearby)}. The gold answer is {quote(gold.of(passage.text))}."
    )
    return Finding(
        "attention_confusion", evidence, marks(nearby), _asked_marks(question, nearby), "look_alike"
    )


def _no_cause(passage: Passage, gold: Span) -> Finding:
    evidence = f"The gold answer is {quote(gold.of(passage.text))}. The wording shows no cause."
    return Finding("other", evidence, [gold])


def _asked_marks(question: Question, echoes: list[Word]) -> list[Span]:
    asked = {word.stem: word for word in question.key_words}
    return marks([asked[word.stem] for word in echoes])


def _rewordable(words: list[Word]) -> list[Word]:
    """Names and numbers have no synonyms, and an adverb seldom decides an answer."""
    return [word for word in words if word.kind is Kind.PLAIN and not _is_adverb(word)]


def _is_adverb(word: Word) -> bool:
    return len(word.text) > 6 and word.text.endswith("ly")
