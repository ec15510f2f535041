"""The forms of the Import page."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

import qaviz
from qaviz.data.datasets import BUILT_IN, dataset_path
from qaviz.data.model_folder import PYTHON
from qaviz.exceptions import QavizError
from qaviz.store.datasets import imported_datasets
from qaviz.study.catalogue import upload_model
from qaviz.study.evaluating import evaluate
from qaviz.study.runs import Run
from qaviz.study.systems import Options
from qaviz.ui.common import abstaining, caches, frame, jobs
from qaviz.ui.common.tables import show_table, stamp_with
from qaviz.ui.imports.columns import choose_columns
from qaviz.ui.imports.uploads import cancellable, on_disk, safe_name


def data_form() -> None:
    frame.note(
        "SQuAD's JSON, JSON Lines, Parquet, MRQA, Label Studio, CSV, TSV or a spreadsheet; with or "
        "without gold answers, and with predictions if it has them."
    )
    with st.container(border=True):
        upload = st.file_uploader("Data file")
        columns = choose_columns(upload, ["id", "passage", "question", "gold", "prediction"])
        with st.form("data", border=False):
            name = _ask_name("Name for the data set", "The file's name")
            if not st.form_submit_button("Import data", type="primary"):
                return
    if not upload:
        raise QavizError("Choose a data file first.")
    with cancellable("Reading…") as report, on_disk([upload]) as [path]:
        data, run = qaviz.dataset(path, name or None, columns=columns), None
        if "prediction" in columns:
            run = evaluate(path, data, Options(on_progress=report), columns=columns)
            run.save(columns["prediction"])
        else:
            report("", 1, 1)
            with st.spinner("Saving…"):
                data.save()
    labelled = sum(example.labelled for example in data.examples)
    frame.notice(
        f"Imported {len(data):,} questions as “{data.name}”; {labelled:,} of them can be scored."
    )
    if run:
        _announce(run)
    if data.repairs:
        frame.note(f"Repairs: {len(data.repairs):,}")
        show_table(pd.DataFrame(map(asdict, data.repairs)), "repairs", stamp_with(data=data.name))


def predictions_form() -> None:
    imported = list(imported_datasets())
    labels = {name: label for name, label in BUILT_IN.items() if dataset_path(name)}
    names = [*labels, *imported]
    frame.note(
        "Any system's answers: the official {id: text}, Hugging Face's list or n-best file, or "
        "a table."
    )
    with st.container(border=True):
        dataset = st.selectbox(
            "For the questions of",
            names,
            len(names) - 1 if imported else 0,
            lambda name: labels.get(name, name),
        )
        upload = st.file_uploader("Prediction file")
        columns = choose_columns(upload, ["id", "prediction"])
        with st.form("predictions", border=False):
            scores = st.file_uploader("No-answer scores or null odds, if you have them")
            name = _ask_name("Name for the system", "The file's name")
            if not st.form_submit_button("Import predictions", type="primary"):
                return
    if not upload:
        raise QavizError("Choose a prediction file first.")
    files = [upload, *filter(None, [scores])]
    with cancellable("Sorting errors…") as report, on_disk(files) as [path, *others]:
        data, odds = caches.dataset(dataset), next(iter(others), None)
        run = evaluate(path, data, Options(on_progress=report), odds, columns)
        run.save(name or None)
    _announce(run)


def model_form() -> None:
    frame.note(
        "A Hugging Face checkpoint in safetensors, or a model trained with qaviz. An hf: name "
        "is downloaded from huggingface.co."
    )
    with st.form("model"):
        source = st.text_input(
            "Name on the Hub, or a folder on this machine",
            placeholder="hf:deepset/tinyroberta-squad2",
        ).strip()
        uploads = st.file_uploader("Or the files of its folder", accept_multiple_files=True)
        name = _ask_name("Name for uploaded files", "uploaded")
        threshold = abstaining.ask_threshold("threshold of the new model")
        if not st.form_submit_button("Add model", type="primary"):
            return
    if uploads:
        with st.spinner("Loading…"):
            files = {safe_name(upload.name): upload.getvalue() for upload in uploads}
            model, assumption = upload_model(files, name or "uploaded", threshold)
        frame.notice(f"Added “{model.name}”. {assumption}")
    elif source.startswith(PYTHON):
        raise QavizError(
            "A page never runs code that it is pointed at. Use `qaviz add` in a terminal."
        )
    elif source:
        jobs.start(f"Adding {source}", ["add", *abstaining.as_option(threshold), "--", source])
    else:
        raise QavizError("Name a model, or choose its files.")


def _announce(run: Run) -> None:
    frame.notice(f"Imported {len(run.predictions):,} predictions as “{run.name}”.")
    frame.link("Errors", "See its errors", data=run.data.name, model=run.name)


def _ask_name(label: str, default: str) -> str:
    return st.text_input(label, placeholder=default, max_chars=60).strip()
