"""A question with an answer: the model abstained, overlapped it or answered elsewhere."""

from dataclasses import replace

from qaviz.analysis.diagnosis.meaning import opposites, substitute
from qaviz.analysis.diagnosis.passages import Passage
from qaviz.analysis.diagnosis.questions import Match, Question
from qaviz.analysis.diagnosis.quoting import listing, marks, quote
from qaviz.analysis.diagnosis.records import Finding
from qaviz.analysis.diagnosis.rewording import Wording, compare_wording
from qaviz.analysis.diagnosis.tagger import shipped_weights, softmax
from qaviz.analysis.diagnosis.words import ordinary, stems
from qaviz.data.examples import Span
from qaviz.scoring import scored_units

# In words.
NEAR = 12
MAX_STRAY_WORDS = 3
# Under this cosine, a pair is more often two words on one topic than two words for one thing.
CLOSE = 0.45


def explain_miss(
    passage: Passage, question: Question, predicted: Span | None, gold: Span
) -> Finding:
    """The model abstained, or answered elsewhere."""
    wording = compare_wording(passage, question, predicted, gold)
    match, asked = wording.match, stems(wording.match.missing)
    if len(asked) > 1 and not match.shared and any(asked <= s.stems for s in passage.sentences):
        evidence = (
            f"The passage has the question's {listing(match.missing)} only outside the gold "
            "answer's sentence, so several sentences may have to be combined."
        )
        return Finding("other", evidence, question_marks=marks(match.missing), unsure=True)
    reworded, surface, _ = softmax(wording.features @ shipped_weights()["rewording"]).tolist()
    if ordinary(match.missing) and reworded > surface:
        return replace(_rewording(passage, wording, gold), confidence=reworded)
    if predicted is None:
        found = _plain_statement(question, match)
    else:
        found = _look_alike(passage, question, predicted, gold)
    if found:
        return replace(found, confidence=surface)
    evidence = f"The gold answer is {quote(gold.of(passage.text))}. The wording shows no cause."
    return Finding("other", evidence, [gold], unsure=True)


def _rewording(passage: Passage, wording: Wording, gold: Span) -> Finding:
    if wording.closest and wording.cosine >= CLOSE:
        asked, stated = wording.closest
        # A word that another sentence has is more often context than rewording.
        if asked.stem not in passage.stems and stated.stem not in opposites(asked):
            evidence = (
                f"The question says {quote(asked.text)} where the gold answer's sentence "
                f"has {quote(stated.text)}."
            )
            edits = (substitute(asked, stated),)
            return Finding("semantic_relation", evidence, [stated.span], [asked.span], "", edits)
    reworded = ordinary(wording.match.missing)
    lacking = passage.lacks(reworded) or reworded
    evidence = (
        f"The gold answer's sentence lacks the question's {listing(lacking)}. "
        f"The link to {quote(gold.of(passage.text))} has to be made by meaning."
    )
    return Finding("semantic_relation", evidence, [gold], marks(lacking))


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
    asked = {word.stem: word for word in question.key_words}
    blamed = marks([asked[word.stem] for word in nearby])
    return Finding("attention_confusion", evidence, marks(nearby), blamed, "look_alike")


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
