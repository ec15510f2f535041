"""What the user has imported: running models on it, taking their answers, and deleting it."""

import json
from pathlib import Path

import streamlit as st

from qaviz.analysis.failures import with_text
from qaviz.analysis.imports import Import, delete_import, list_imports
from qaviz.analysis.runs import MISSING, load_run, predicted_text
from qaviz.analysis.store import stored
from qaviz.data.datasets import dataset_file
from qaviz.data.formats import read_examples
from qaviz.data.models import model_names
from qaviz.figures import markup
from qaviz.ui.common import frame
from qaviz.ui.common.datasets import offer_models


def show_imports() -> None:
    items = list_imports()
    frame.heading("Your imports")
    if not items:
        frame.note("Nothing yet. Imports stay on this machine, and are there after a restart.")
    for item in items:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            about = item.kind.capitalize() + (f" for {item.dataset}" if item.dataset else "")
            st.html(markup.block("qa-strong", item.name) + markup.block("qa-note", about))
            if item.kind == "data set":
                frame.link("Inspect", "Inspect", data=item.name)
                offer_models(model_names(), item.name)
                _offer_answers(item.name)
            elif item.kind == "predictions":
                frame.link("Errors", "Errors", data=item.dataset, model=item.name)
            else:
                frame.link("Inspect", "Inspect", model=item.name)
            _offer_deletion(item)


def _offer_answers(dataset: str) -> None:
    if runs := stored(dataset):
        with st.popover("Answers", key=f"answers on {dataset}"):
            system = st.selectbox("Answers of", list(runs), key=f"system for {dataset}")
            frame.download(
                "As {id: text}",
                "predictions.json",
                lambda: _answers(runs[system], dataset),
                dataset,
            )


def _answers(path: Path, dataset: str) -> str:
    examples = {example.id: example for example in read_examples(dataset_file(dataset))}
    run = with_text(load_run(path), examples)
    rows = run[run["outcome"] != MISSING].to_dict("records")
    return json.dumps(
        {row["id"]: predicted_text(row, examples[row["id"]]) for row in rows}, indent=1
    )


def _offer_deletion(item: Import) -> None:
    with st.popover("Delete", key=f"delete {item}"):
        frame.note(
            "This deletes qaviz's copy and the results that depend on it. Your files and notes "
            "stay."
        )
        if st.button("Delete it", key=f"really delete {item}"):
            delete_import(item)
            st.rerun()
