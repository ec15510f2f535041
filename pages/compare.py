"""Compare: the models' scores, beside the R-Net report's."""

import streamlit as st

from qaviz.analysis.comparison import METRICS, PARTS, part_of, score_table
from qaviz.analysis.failures import category_counts, errors_of
from qaviz.data.datasets import DEV
from qaviz.figures.results import category_bars, score_bars
from qaviz.ui import caches, frame, url
from qaviz.ui.datasets import choose_dataset, note_unrecorded, recorded_runs
from qaviz.ui.score_table import show_scores

with frame.page("Compare"):
    left, right = st.columns([1, 4])
    with left:
        dataset = choose_dataset(DEV, ("part",))
    recorded, runs = recorded_runs(dataset), {}
    with right:
        models = url.multiselect("Models", "model", list(recorded), list(recorded))
    for model in models:
        with frame.reporting_problems():
            runs[model] = caches.run(recorded[model])
    note_unrecorded(recorded)
    if not runs:
        frame.notice("Choose at least one model.")
        st.stop()

    scores = score_table(runs)
    with st.container(horizontal=True):
        parts = {part: PARTS[part] for part in scores["part"]}
        part = url.segments("Part", "part", parts, "test" if "test" in parts else None)
        metric = url.segments("Metric", "metric", METRICS)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        frame.chart(score_bars(scores[scores["part"] == part], metric))
    with right:
        errors = {model: errors_of(part_of(run, part)) for model, run in runs.items()}
        frame.chart(category_bars({model: category_counts(errors[model]) for model in errors}))
    show_scores(scores)
    frame.note(
        "Checkpoints and no-answer thresholds were chosen on the dev half, so the test half is the "
        "fair estimate. The report is Tianyi Liu's “Building a QA System using R-net” (Stanford "
        "CS224N); its test set has 120 more questions, whose answers are not public."
        if dataset == DEV
        else "The sample is small and model-written. It shows kinds of error; rank on SQuAD."
    )
