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
from qaviz.ui.common import caches, frame, jobs
from qaviz.ui.common.tables import show_table
from qaviz.ui.imports.uploads import cancellable, on_disk


def data_form() -> None:
    frame.note(
        "SQuAD's JSON, Hugging Face's JSON Lines or Parquet, MRQA, CSV or TSV; gzipped or not; "
        "with or without gold answers."
    )
    with st.form("data"):
        upload = st.file_uploader("Data file")
        name = _ask_name("Name for the data set", "The file's name")
        if not st.form_submit_button("Import data", type="primary"):
            return
    if not upload:
        raise QavizError("Choose a data file first.")
    with cancellable("Reading…") as report, on_disk([upload]) as [path]:
        examples, repairs = read_with_repairs(path)
        report(1, 1)
        with st.spinner("Saving…"):
            name = import_dataset(examples, name or names.from_file(path))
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
    frame.note(
        "Any system's answers: the official {id: text}, Hugging Face's list or n-best file, or "
        "an Id,Predicted table."
    )
    with st.form("predictions"):
        dataset = st.selectbox(
            "For the questions of", list(at_hand), list(at_hand).index(newest), at_hand.__getitem__
        )
        upload = st.file_uploader("Prediction file")
        scores = st.file_uploader("No-answer scores or null odds, if you have them")
        name = _ask_name("Name for the system", "The file's name")
        if not st.form_submit_button("Import predictions", type="primary"):
            return
    if not upload:
        raise QavizError("Choose a prediction file first.")
    files = [upload, *filter(None, [scores])]
    with cancellable("Sorting errors…") as report, on_disk(files) as [path, *others]:
        examples = list(caches.examples(dataset).values())
        guesses = read_predictions(path, examples, *others[:1])
        name = import_predictions(examples, guesses, dataset, name or names.from_file(path), report)
    frame.notice(f"Imported {len(guesses):,} predictions as “{name}”.")
    frame.link("Errors", "See its errors", data=dataset, model=name)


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
        if not st.form_submit_button("Add model", type="primary"):
            return
    if uploads:
        with st.spinner("Loading…"), on_disk(uploads) as paths:
            frame.notice(f"Added “{import_model(paths, name or 'uploaded')}”.")
    elif source.startswith(PYTHON):
        raise QavizError(
            "A page never runs code that it is pointed at. Use `qaviz add` in a terminal."
        )
    elif source:
        jobs.start(f"Adding {source}", ["add", "--", source])
    else:
        raise QavizError("Name a model, or choose its files.")


def _ask_name(label: str, default: str) -> str:
    return st.text_input(label, placeholder=default, max_chars=60).strip()
