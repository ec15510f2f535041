"""Text that may have drawn the model away from the gold answer, and its removal."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

from qaviz.analysis.diagnosis.quoting import quote
from qaviz.analysis.diagnosis.words import Kind, content
from qaviz.analysis.experiments.case import CONTROLS, Case, Words, span_of, stems_of
from qaviz.analysis.experiments.records import MIN_GAIN, Change, Hypothesis
from qaviz.analysis.experiments.relations import likeness
from qaviz.data.examples import Edit, Span

MAX_SENTENCES = 4
MAX_PHRASE_WORDS = 12
MAX_TOGETHER = 3
MAX_QUOTED = 3
ONE_WINDOW_WORDS = 250  # what a transformer of 384 tokens reads at once
# Of the question's key words.
RIVAL_ECHOES = 2
RIVAL_SHARE = 0.5
REWORDED_SHARE = 0.25
# In P(gold), by how many hold: the text has the model's span, and it nearly copies the question.
LEAST_GAINS = (0.25, MIN_GAIN, 0)
ALIKE = 0.15  # cosine
LIKE_SIZE = 1.5  # the ratio of lengths, at most

_CLAUSE_END = re.compile(r"[,;:!?()\[\]—]\W*\s|\s\W*[(\[—]|[—\]]")
_CLOSING = re.compile(r"[^\w\s]{0,4}(?!\S)")


def distractors(case: Case, overlaps: bool) -> list[Hypothesis]:
    """Likeliest first. If the answer `overlaps` the gold one, only near copies are suspected."""
    free = [words for words in case.sentences if not case.is_at_gold(span_of(words))]
    free.sort(key=lambda words: (case.is_at_best(span_of(words)), case.echoes(words)), reverse=True)
    rivals = [words for words in free if _competes(case, words, overlaps)][:MAX_SENTENCES]
    groups = [[words] for words in rivals]
    if not overlaps:
        strong = [s for s in rivals if _is_rival(case, s) or case.is_at_best(span_of(s))]
        groups += [strong[:count] for count in range(2, min(len(strong), MAX_TOGETHER) + 1)]
    found = [_removal(case, group, "distracting_sentence") for group in groups]
    phrases = [_removal(case, group, "look_alike") for group in _look_alikes(case)]
    return found[:1] + phrases + found[1:]


def _look_alikes(case: Case) -> Iterator[list[Words]]:
    """The model's own span, every mention of it, and the clause around it."""
    phrase = case.best_words
    sentence = next((s for s in case.sentences if phrase and span_of(s).holds(span_of(phrase))), ())
    if not sentence or phrase == sentence or case.is_at_gold(span_of(phrase)):
        return
    is_alike = _looks_like_gold(case, phrase)
    if is_alike or (case.prediction.span and case.echoes(sentence) and _is_in_passages_words(case)):
        yield [phrase]
        if 1 < len(mentions := _mentions(case, phrase)) <= MAX_TOGETHER:
            yield mentions
    clause = _clause_around(case, phrase, sentence)
    is_part = len(phrase) < len(clause) < len(sentence)
    if is_part and (is_alike or case.echoes(clause)) and not case.is_at_gold(span_of(clause)):
        yield [clause]


def _mentions(case: Case, phrase: Words) -> list[Words]:
    found: list[Words] = []
    for run in (run for words in case.sentences for run in _runs(words, len(phrase))):
        is_same = all(one.text == other.text for one, other in zip(run, phrase, strict=True))
        if is_same and not case.is_at_gold(span_of(run)) and _is_apart(run, found):
            found.append(run)
    return found


def _is_rival(case: Case, words: Words) -> bool:
    """Whether it nearly copies the question."""
    return case.echoes(words) >= max(RIVAL_ECHOES, RIVAL_SHARE * len(case.key_stems))


def _competes(case: Case, words: Words, overlaps: bool) -> bool:
    if overlaps:
        return _is_rival(case, words) and case.echoes(words) > RIVAL_SHARE * len(case.key_stems)
    holds_look_alike = case.is_at_best(span_of(words)) and _looks_like_gold(case, case.best_words)
    return bool(case.echoes(words)) or holds_look_alike


def _is_in_passages_words(case: Case) -> bool:
    """If not, the model may have had only a guess to go by, and been confused by nothing."""
    return len(case.missing_from(case.words)) <= REWORDED_SHARE * len(case.key_stems)


def _looks_like_gold(case: Case, phrase: Words) -> bool:
    """Both hold numbers, or names, or related words.

    Removing any wrong answer promotes the runner-up, which alone would show no confusion.
    """
    taken, gold = content(phrase), content(case.passage.words_in(case.golds[0])[:MAX_PHRASE_WORDS])
    if not taken or not gold or len(phrase) > MAX_PHRASE_WORDS:
        return False
    if {word.kind for word in taken} & {word.kind for word in gold} - {Kind.PLAIN}:
        return True
    if stems_of(taken) & stems_of(gold):
        return True
    return max(likeness(*pair) for pair in product(taken, gold)) >= ALIKE


def _clause_around(case: Case, phrase: Words, sentence: Words) -> Words:
    """The words between the punctuation marks on either side."""
    span, text = span_of(phrase), case.example.passage
    breaks = [
        after.start
        for before, after in pairwise(sentence)
        if _CLAUSE_END.search(gap := text[before.end : after.start])
        or (". " in gap and before.kind is not Kind.NAME)
    ]
    start = max((at for at in breaks if at <= span.start), default=0)
    end = min((at for at in breaks if at >= span.end), default=len(text))
    return [word for word in sentence if start <= word.start < end]


def _removal(case: Case, parts: list[Words], subtype: str) -> Hypothesis:
    quoted = " and ".join(dict.fromkeys(quote(span_of(p).of(case.example.passage)) for p in parts))
    holds_best = any(case.is_at_best(span_of(part)) for part in parts)
    grounds = holds_best + all(_is_rival(case, part) for part in parts)
    if holds_best:
        reason = "where its answer lay" if case.prediction.span else "where its best guess lay"
    else:
        echoed = stems_of(word for part in parts for word in part)
        words = dict.fromkeys(
            quote(w.text) for w in content(case.question.words) if w.stem in echoed
        )
        reason = f"where the question's {' and '.join(islice(words, MAX_QUOTED))} can be found"
    return Hypothesis(
        category="attention_confusion",
        subtype=subtype,
        size=sum(map(len, parts)),
        change=_without(case, parts),
        controls=_controls(case, parts),
        evidence=(
            f"The model is right without {quoted}, {reason}, "
            "and stayed wrong when as much other text was removed."
        ),
        least_gain=LEAST_GAINS[grounds],
        may_be_in_another_window=holds_best and len(case.passage.words) > ONE_WINDOW_WORDS,
    )


def _without(case: Case, parts: Sequence[Words]) -> Change:
    spans = []
    for words in parts:
        span = span_of(words)
        closing = words in case.sentences and _CLOSING.match(case.example.passage, span.end)
        spans.append(Span(span.start, closing.end()) if closing else span)
    return Change(passage=tuple(Edit(span, "") for span in sorted(spans, key=lambda s: s.start)))


def _controls(case: Case, parts: list[Words]) -> tuple[Change, ...]:
    """Each removes a stand-in for every part: other text than earlier ones, while there is any."""
    choices = [_stand_ins(case, part, parts) for part in parts]
    controls: list[Change] = []
    used: list[Words] = []
    for _ in range(CONTROLS):
        group: list[Words] = []
        for runs in choices:
            free = [run for run in runs if run not in used and _is_apart(run, group)]
            group += [run for run in free if _is_apart(run, used)][:1] or free[:1]
        if len(group) == len(parts):
            controls.append(_without(case, group))
        used += group
    return tuple(controls)


def _stand_ins(case: Case, part: Words, parts: list[Words]) -> list[Words]:
    """Best first: sentences of like length for a sentence, then runs of as many words."""
    like_sized = [s for s in case.sentences if 1 / LIKE_SIZE <= len(s) / len(part) <= LIKE_SIZE]
    runs = _runs(case.words, len(part))
    if case.is_long:  # No run may bridge a gap in the excerpt.
        runs = [run for run in runs if len(case.passage.words_in(span_of(run))) == len(run)]
    case.chance().shuffle(runs)
    # Damage to the gold answer's sentence would make a control too easy to beat.
    runs.sort(key=lambda run: (not _is_apart(run, case.gold_sentences), not content(run)))
    barred = [*map(span_of, parts), *case.golds]
    runs = (like_sized if part in case.sentences else []) + runs
    return [run for run in runs if not any(map(span_of(run).overlaps, barred))]


def _runs(words: Words, length: int) -> list[Words]:
    return [words[first : first + length] for first in range(len(words) - length + 1)]


def _is_apart(words: Words, others: Sequence[Words]) -> bool:
    return not any(words[0].start < o[-1].end and o[0].start < words[-1].end for o in others)
