"""Rules for a model that abstained or answered elsewhere, on a question with an answer."""

from qaviz.analysis.diagnosis.meaning import closest_link
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.words import Kind, Word, content, stems
from qaviz.data.examples import Span

# The share of the question that must be reworded to count as the cause. A wrong span has a
# rival explanation, the look-alike, so it takes more.
REWORDED_SHARE_ABSTAINED = 0.3
REWORDED_SHARE_ELSEWHERE = 0.5
MIN_LINK_SIMILARITY = 0.45
NEAR = 12


def explain_abstention(passage: Passage, question: Question, gold: Span) -> Finding:
    match = question.match(passage.sentence_at(gold))
    return (
        _rewording(passage, match, gold, REWORDED_SHARE_ABSTAINED)
        or _scattering(passage, match)
        or _plain_statement(question, match)
        or _no_cause(passage, gold)
    )


def explain_wrong_span(
    passage: Passage, question: Question, predicted: Span, gold: Span
) -> Finding:
    match = question.match(passage.sentence_at(gold))
    return (
        _same_words_elsewhere(passage, question, predicted, gold)
        or _rewording(passage, match, gold, REWORDED_SHARE_ELSEWHERE)
        or (None if match.shared else _scattering(passage, match))
        or _look_alike(passage, question, predicted, gold)
        or _no_cause(passage, gold)
    )


def _rewording(passage: Passage, match: Match, gold: Span, min_share: float) -> Finding | None:
    reworded = [
        word
        for word in match.missing
        if word.kind is Kind.PLAIN and word.stem not in passage.stems and not _is_adverb(word)
    ]
    if not reworded or len(reworded) / (len(reworded) + len(match.shared)) < min_share:
        return None
    evidence = f"The passage never uses the question's {listing(reworded, 'or')}. "
    nearby = set(passage.words_in(gold, NEAR))
    link = closest_link(reworded, [word for word in match.spare if word in nearby])
    if link and link.similarity >= MIN_LINK_SIMILARITY:
        evidence += (
            f"By the gold answer, the word closest in meaning to {quote(link.asked.text)} "
            f"is {quote(link.stated.text)}."
        )
        return Finding(
            "semantic_relation", evidence, [link.stated.span], [*marks(reworded), link.asked.span]
        )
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
    evidence = (
        f"The gold answer's sentence has {len(match.shared)} of the question's "
        f"{len(question.key_words)} key words, including {listing(echoes)}."
    )
    return Finding("missed_answer", evidence, marks(echoes), _asked_marks(question, echoes))


def _same_words_elsewhere(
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


def _is_adverb(word: Word) -> bool:
    return len(word.text) > 6 and word.text.endswith("ly")
