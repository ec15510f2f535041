"""What the user has imported: running models on it, taking their answers, and deleting it."""

import json
from collections.abc import Mapping

import streamlit as st

from qaviz.figures import markup
from qaviz.store.results import Result
from qaviz.study.catalogue import Import, list_imports
from qaviz.study.datasets import Dataset
from qaviz.study.evaluating import stored_run
from qaviz.ui.common import caches, frame
from qaviz.ui.common.datasets import offer_to_run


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
                data = caches.dataset(item.name)
                offer_to_run(data, results := data.results())
                _offer_answers(data, results)
            elif item.kind == "predictions":
                frame.link("Errors", "Errors", data=item.dataset, model=item.name)
            else:
                frame.link("Inspect", "Inspect", model=item.name)
            _offer_deletion(item)


def _offer_answers(data: Dataset, results: Mapping[str, Result]) -> None:
    if results:
        with st.popover("Answers", key=f"answers on {data.name}"):
            label = st.selectbox("Answers of", list(results), key=f"system for {data.name}")
            frame.download(
                "As {id: text}",
                "predictions.json",
                lambda: json.dumps(stored_run(label, results[label], data).predictions, indent=1),
                data.name,
            )


def _offer_deletion(item: Import) -> None:
    with st.popover("Delete", key=f"delete {item}"):
        frame.note(
            "This deletes qaviz's copy and the results that depend on it. Your files and notes "
            "stay."
        )
        if st.button("Delete it", key=f"really delete {item}"):
            item.delete()
            st.rerun()
