"""Inspect's probes. They stay closed until one is chosen."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from qaviz.data.examples import Example, Gold
from qaviz.readers.answer import Answer
from qaviz.ui.common import frame, url
from qaviz.ui.inspect.importance import importance_view
from qaviz.ui.inspect.interventions import intervention_view
from qaviz.ui.inspect.what_if import what_if_view

PROBES = {
    "intervene": ("Change the attention", intervention_view),
    "importance": ("Which words mattered", importance_view),
    "what_if": ("What if…", what_if_view),
}


def show_probes(answers: Mapping[str, Answer], example: Example) -> None:
    st.divider()
    with st.container(horizontal=True):
        with st.container():
            frame.heading("Did the attention matter?")
            labels = {name: label for name, (label, _) in PROBES.items()}
            if not (probe := url.toggles("Probe", "probe", labels)):
                return
        model = next(iter(answers))
        if len(answers) > 1:
            model = url.select("Model to probe", "probed", list(answers), width=240)
        follows = "own"
        if example.labelled and (example.gold_spans or not example.answers):
            options = {"gold": "The gold answer", "own": "The model's best span"}
            follows = url.select("Follow the probability of", "follow", options, width=240)
    if follows == "own":
        best = answers[model].candidates[0]
        example = replace(example, answers=(Gold(best.text, best.span),))
    with frame.reporting_problems():
        PROBES[probe][1](
            model, answers[model], example, "gold" if follows == "gold" else "original best span"
        )
