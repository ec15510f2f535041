"""The forms of the Import page."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from qaviz.analysis.imports import import_model, import_predictions
from qaviz.data import names
from qaviz.data.datasets import dataset_path, datasets, import_dataset, imported_datasets
from qaviz.data.formats import read_predictions, read_with_repairs
from qaviz.data.models import PYTHON
from qaviz.exceptions import QavizError
from qaviz.ui import caches, frame, jobs
from qaviz.ui.tables import show_table
from qaviz.ui.uploads import on_disk

PROGRESS_ROWS = 500


def data_form() -> None:
    with st.form("data"):
        upload = st.file_uploader("Data file")
        name = st.text_input("Name for the data set", placeholder="The file's name", max_chars=60)
        is_sent = st.form_submit_button("Import data", type="primary")
    frame.note(
        "SQuAD's JSON, Hugging Face's JSON Lines or Parquet, MRQA, CSV or TSV; gzipped or not; "
        "with or without gold answers."
    )
    if is_sent and not upload:
        raise QavizError("Choose a data file first.")
    if not (is_sent and upload):
        return
    with st.spinner("Reading…"), on_disk([upload]) as [path]:
        examples, repairs = read_with_repairs(path)
        name = import_dataset(examples, name.strip() or names.from_file(path))
    labelled = sum(example.labelled for example in examples)
    frame.notice(
        f"Imported {len(examples):,} questions as “{name}”; {labelled:,} of them can be scored."
    )
    if repairs:
        frame.note(f"Repairs: {len(repairs):,}")
        show_table(pd.DataFrame(map(asdict, repairs)), "repairs")


def predictions_form() -> None:
    at_hand = {name: label for name, label in datasets().items() if dataset_path(name)}
    paths = imported_datasets()
    newest = max(paths, key=lambda name: paths[name].stat().st_mtime, default=next(iter(at_hand)))
    with st.form("predictions"):
        dataset = st.selectbox(
            "For the questions of", list(at_hand), list(at_hand).index(newest), at_hand.__getitem__
        )
        upload = st.file_uploader("Prediction file")
        scores = st.file_uploader("No-answer scores or null odds, if you have them")
        name = st.text_input("Name for the system", placeholder="The file's name", max_chars=60)
        is_sent = st.form_submit_button("Import predictions", type="primary")
    frame.note(
        "The official {id: text}, Hugging Face's list or n-best file, or an Id,Predicted table."
    )
    if is_sent and not upload:
        raise QavizError("Choose a prediction file first.")
    if not (is_sent and upload):
        return
    examples, bar = list(caches.examples(dataset).values()), st.empty()

    def report(done: int, total: int) -> None:
        if done % PROGRESS_ROWS == 0:
            bar.progress(
                done / total,
                "Sorting errors. Leaving the page stops this; importing again resumes it.",
            )

    with on_disk([upload, *filter(None, [scores])]) as [path, *others]:
        guesses = read_predictions(path, examples, *others[:1])
        name = import_predictions(
            examples, guesses, dataset, name.strip() or names.from_file(path), report
        )
    bar.empty()
    frame.notice(f"Imported {len(guesses):,} predictions as “{name}”.")
    st.page_link(
        frame.PAGES["Errors"],
        label="**See its errors →**",
        query_params={"data": dataset, "model": name},
    )


def model_form() -> None:
    with st.form("model"):
        source = st.text_input(
            "Name on the Hub, or a folder on this machine",
            placeholder="hf:deepset/tinyroberta-squad2",
        ).strip()
        uploads = st.file_uploader("Or the files of its folder", accept_multiple_files=True)
        name = st.text_input("Name for uploaded files", placeholder="uploaded", max_chars=60)
        is_sent = st.form_submit_button("Add model", type="primary")
    frame.note(
        "A Hugging Face checkpoint in safetensors, or a model trained with qaviz. An hf: name "
        "is downloaded from huggingface.co."
    )
    if not is_sent:
        return
    if uploads:
        with st.spinner("Loading…"), on_disk(uploads) as paths:
            frame.notice(f"Added “{import_model(paths, name.strip() or 'uploaded')}”.")
    elif source.startswith(PYTHON):
        raise QavizError(
            "A page never runs code that it is pointed at. Use `qaviz add` in a terminal."
        )
    elif source:
        jobs.start(f"Adding {source}", ["add", "--", source])
    else:
        raise QavizError("Name a model, or choose its files.")
