"""Blocking, flattening and steering attention."""

import streamlit as st

from qaviz.analysis.probes.category_tests import Trial
from qaviz.data.examples import Example, Span
from qaviz.data.sentences import sentences_around
from qaviz.figures.cards import trial_table
from qaviz.readers.answer import Answer, TokenAxis
from qaviz.readers.blocks import Block, flatten, hide, steer
from qaviz.ui.common import caches, frame, url
from qaviz.ui.inspect.map_captions import view_of
from qaviz.ui.inspect.map_view import choose_head, map_view, numbered_words, sentences_in_view

CHOICES = ("rows", "columns", "hidden")


def intervention_view(model: str, answer: Answer, example: Example, target: str) -> None:
    maps = [
        name
        for name, heat in answer.attention.items()
        if heat.column_axis.source and name != "pointer"
    ]
    if not maps:
        frame.notice(f"{model} has no attention to change.")
        return
    with st.container(horizontal=True):
        labels = {name: view_of(name).label for name in maps}
        name = url.select("Layer", "layer", labels, resets=CHOICES, width=240)
        head = choose_head({model: answer}, name, "changed_head")
        block, change = _choose_block(answer, example, name, head, target)
    if not block:
        frame.note(
            "Choose what to block. With words on one side only, all of the other side counts."
        )
        return

    def read(blocks: list[Block]) -> Answer:
        return caches.studied(
            model,
            example,
            (blocks, answer.window),
            lambda reader: reader.look(reader.study(example, blocks), answer.window, blocks),
        )

    with st.spinner("Reading again…"):
        before, after = read([]), read([block])
    trials = {"Before": Trial("None", example, before), "After": Trial(change, example, after)}
    st.html(trial_table(trials, target))
    gold = next(iter(example.gold_spans), None) if target == "gold" else None
    map_view({"Before": before, "After": after}, name, gold, prefix="changed_", head=head)
    frame.note(
        "What is left of each word's attention is scaled to sum to 1. With nothing left, it is "
        "even."
    )


def _choose_block(
    answer: Answer, example: Example, name: str, head: str, target: str
) -> tuple[Block | None, str]:
    heat = answer.attention[name]
    actions = {"flatten": "Flatten it", "words": "Block words or cells"}
    if "passage" in (heat.row_axis.source, heat.column_axis.source):
        actions["sentences"] = "Block sentences"
        if example.gold_spans:
            actions["steer"] = (
                f"Steer to the {'gold' if target == 'gold' else 'best span’s'} sentence"
            )
    action = url.select("Change", "action", actions, width=280)
    if action == "flatten":
        return flatten(name, head), "Attention is even"
    if action == "steer":
        sentence = sentences_around(example.gold_spans[0], example.passage)
        return steer(name, sentence, example.passage, head), "Every other sentence is blocked"
    if action == "sentences":
        sentences = sentences_in_view(answer)
        chosen = url.multiselect("Sentences", "hidden", {n: s[0] for n, s in sentences.items()}, [])
        block = hide(name, [sentences[number][1] for number in chosen], head)
        return block if chosen else None, f"Blocked: sentence {', '.join(chosen)}"
    rows = _choose_words("Words that attend", "rows", heat.row_axis)
    columns = _choose_words("Words attended to", "columns", heat.column_axis)
    sides = [
        ", ".join(
            span.of(answer.passage if axis.source == "passage" else answer.question)
            for span in spans or ()
        )
        or "every word"
        for spans, axis in ((rows, heat.row_axis), (columns, heat.column_axis))
    ]
    change = f"Blocked: {' → '.join(sides)}"
    return Block(name, rows, columns, head) if rows or columns else None, change


def _choose_words(label: str, parameter: str, axis: TokenAxis) -> list[Span] | None:
    spans = {str(i): span for i, span in enumerate(axis.spans) if span}
    if not spans:
        return None
    labels = {key: label for key, label in numbered_words(axis).items() if key in spans}
    return [spans[key] for key in url.multiselect(label, parameter, labels, [])] or None
