"""Rules for a question with an answer: the model abstained, overlapped it or answered elsewhere."""

from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.rewording import Rewording
from qaviz.analysis.diagnosis.words import Word, ordinary, stems
from qaviz.data.examples import Span
from qaviz.scoring import scored_units

# The strength of rewording that makes it the cause. It takes more where a look-alike is a rival
# explanation: the wrong span is short, and the passage repeats more of the question than its names.
REWORDED = 0.43
REWORDED_DESPITE_LOOK_ALIKE = 0.65
# In words.
MAX_LOOK_ALIKE = 4
NEAR = 12
MAX_STRAY_WORDS = 3


def explain_abstention(passage: Passage, question: Question, gold: Span) -> Finding:
    match = question.match(passage.sentence_at(gold))
    rewording = Rewording(passage, question, match, gold)
    if rewording.strength >= REWORDED and not _is_all_elsewhere(passage, match):
        return rewording.finding()
    return (
        _plain_statement(question, match) or _scattering(passage, match) or _no_cause(passage, gold)
    )


def explain_wrong_span(
    passage: Passage, question: Question, predicted: Span, gold: Span
) -> Finding:
    match = question.match(passage.sentence_at(gold))
    rewording = Rewording(passage, question, match, gold)
    is_short = len(passage.words_in(predicted)) <= MAX_LOOK_ALIKE
    has_rival = is_short and ordinary(question.echoes(passage.words))
    needed = REWORDED_DESPITE_LOOK_ALIKE if has_rival else REWORDED
    if rewording.strength >= needed and not _is_all_elsewhere(passage, match):
        return rewording.finding()
    return (
        _scattering(passage, match)
        or _look_alike(passage, question, predicted, gold)
        or _no_cause(passage, gold)
    )


def _is_all_elsewhere(passage: Passage, match: Match) -> bool:
    """Nothing is reworded if one other sentence has the whole question, as with a pronoun."""
    asked = stems(match.missing)
    return len(asked) > 1 and not match.shared and any(asked <= s.stems for s in passage.sentences)


def _scattering(passage: Passage, match: Match) -> Finding | None:
    elsewhere = [word for word in match.missing if word.stem in passage.stems]
    if match.shared or not elsewhere:
        return None
    evidence = (
        f"The passage has the question's {listing(elsewhere)} only outside the gold answer's "
        "sentence, so several sentences may have to be combined."
    )
    return Finding("other", evidence, question_marks=marks(elsewhere))


def _plain_statement(question: Question, match: Match) -> Finding | None:
    if not match.shared:
        return None
    lead_in = ", including" if len(match.shared) > len(marks(match.shared)) else ":"
    evidence = (
        f"The gold answer's sentence has {match.shared_count}{lead_in} {listing(match.shared)}."
    )
    echoes = question.echoes(match.sentence.words)
    return Finding("missed_answer", evidence, marks(echoes), marks(match.shared))


def _look_alike(
    passage: Passage, question: Question, predicted: Span, gold: Span
) -> Finding | None:
    nearby = question.echoes(passage.words_in(predicted, NEAR))
    nearby = nearby or question.echoes(passage.sentence_at(predicted).words)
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


def explain_overlap(passage: Passage, predicted: Span, gold: Span) -> Finding:
    text = passage.text
    left_out, added = _beyond(gold, predicted, text), _beyond(predicted, gold, text)
    if passage.words_in(predicted) == passage.words_in(gold) or not (left_out or added):
        return Finding(
            "other",
            f"{quote(predicted.of(text))} and the gold answer {quote(gold.of(text))} "
            "differ only in form.",
            [predicted, gold],
        )
    if not left_out:
        evidence = f"The prediction holds the whole gold answer and adds {_quoted(added, text)}."
        return Finding("overlong_span", evidence, added)
    evidence = f"The prediction leaves out {_quoted(left_out, text)}"
    evidence += f" and adds {_quoted(added, text)}." if added else "."
    is_shifted = _length(added, text) > max(MAX_STRAY_WORDS, _length(left_out, text))
    return Finding("other" if is_shifted else "incomplete_span", evidence, [*left_out, *added])


def _beyond(span: Span, other: Span, text: str) -> list[Span]:
    """The ends of `span` that stick out of `other` and that the scorer counts."""
    ends = Span(span.start, other.start), Span(other.end, span.end)
    return [_trimmed(end, text) for end in ends if scored_units(text)(end.of(text))]


def _trimmed(span: Span, text: str) -> Span:
    piece, padding = span.of(text), " \t\n,;:，、；："
    return Span(span.end - len(piece.lstrip(padding)), span.start + len(piece.rstrip(padding)))


def _length(spans: list[Span], text: str) -> int:
    return sum(len(scored_units(text)(span.of(text))) for span in spans)


def _quoted(spans: list[Span], text: str) -> str:
    return " and ".join(quote(span.of(text)) for span in spans)
