"""Inspect: what each model answers and attends to, and whether that mattered."""

import streamlit as st

from qaviz.ui.common import frame
from qaviz.ui.inspect.answers import (
    ask,
    choose_models,
    choose_settings,
    gold_span,
    offer_category_tests,
    show_answers,
)
from qaviz.ui.inspect.attention_views import attention_views
from qaviz.ui.inspect.probes import show_probes
from qaviz.ui.inspect.question_form import choose_example, explain_missing_example, question_form

with frame.page("Inspect"):
    inputs, results = st.columns([1, 2], gap="medium")
    with inputs:
        example, data = choose_example()
        question_form(example)
        models = choose_models()
        choose_settings(data if example else None)
    answers = {}
    with results:
        if example is None:
            explain_missing_example()
        elif answers := ask(models, example):
            show_answers(answers, example, data)
            offer_category_tests(answers, example)
    if example and answers:
        show_probes(attention_views(answers, example, gold_span(example)), example)
