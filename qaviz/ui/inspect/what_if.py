"""Editing the text, and seeing what changes."""

import streamlit as st

from qaviz.analysis.probes.category_tests import Trial
from qaviz.analysis.probes.what_if import attention_change, described
from qaviz.analysis.runs import passage_checksum
from qaviz.data.edits import rewritten
from qaviz.data.examples import Example
from qaviz.figures.cards import trial_table
from qaviz.readers.answer import Answer
from qaviz.ui.common import caches, frame, url
from qaviz.ui.inspect.map_captions import view_of
from qaviz.ui.inspect.map_view import choose_head, map_view


def what_if_view(model: str, answer: Answer, example: Example, target: str) -> None:
    key = passage_checksum(example.question + example.passage)
    with st.form("what_if", border=False):
        passage = st.text_area(
            "Edited passage", example.passage, key=f"edited passage {key}", height=140
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            question = st.text_input(
                "Edited question", example.question, key=f"edited question {key}"
            )
            st.form_submit_button("Compare", type="primary")
    if (passage, question) == (example.passage, example.question):
        frame.note("Change a word in either, then compare.")
        return
    changed = rewritten(example, passage, question)
    with st.spinner("Reading again…"):
        after = caches.studied(model, changed, "answer", lambda reader: reader.study(changed))
        first = caches.studied(model, example, "answer", lambda reader: reader.study(example))
        before = caches.studied(
            model, example, after.window, lambda reader: reader.look(first, after.window)
        )
    trials = {
        "Before": Trial("None", example, before),
        "After": Trial(described(example, changed), changed, after),
    }
    st.html(trial_table(trials, target))
    if example.gold_spans and not changed.gold_spans:
        frame.notice(f"The edited passage no longer holds the text that P({target}) follows.")
    with st.container(horizontal=True):
        labels = {name: view_of(name).label for name in after.attention}
        name = url.select("Change in", "changed_map", labels, width=240)
        head = choose_head({model: after}, name, "changed_head")
    change = {"After, less before": attention_change(before, after, name, head)}
    gold = next(iter(changed.gold_spans), None) if target == "gold" else None
    map_view(change, name, gold, prefix="changed_", head="", is_change=True)
    frame.note(
        "Above zero is more weight than before the edit, and below zero less. A word that replaced "
        "another is compared with it; a new one is blank."
    )
