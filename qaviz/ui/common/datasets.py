"""Choosing a data set, finding its results, and fetching its text."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from qaviz.analysis.notes import judged
from qaviz.analysis.runs import load_run, scored
from qaviz.analysis.store import Kind, stored
from qaviz.data.datasets import DEV, SAMPLE, dataset_path, datasets
from qaviz.data.models import model_names
from qaviz.exceptions import QavizError
from qaviz.ui.common import caches, frame, jobs, url

COMMANDS = {"answers": "record", "stress": "stress", "attention": "claims"}
NOTHING_YET = "No model has results on these questions yet. Run one, or import predictions."


def choose_dataset(default: str | None = None, resets: tuple[str, ...] = ()) -> str:
    """The default is SQuAD if its text is here, and otherwise the sample."""
    default = default or (DEV if dataset_path(DEV) else SAMPLE)
    dataset = url.select("Questions", "data", datasets(), default, resets, width=200)
    url.pin("data", dataset)
    return dataset


def choose_results(kind: Kind, resets: tuple[str, ...] = ()) -> tuple[str, dict[str, Path]]:
    """A data set, and the chosen systems' results on it. With none, the page ends here."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        dataset = choose_dataset(DEV, resets)
        paths = stored(dataset, kind)
        chosen = url.multiselect("Models", "model", list(paths), list(paths), resets=("page",))
        offer_to_run(dataset, kind)
    jobs.show_jobs()
    if not chosen:
        frame.notice("Choose at least one model." if paths else NOTHING_YET)
        st.stop()
    return dataset, {name: paths[name] for name in chosen}


def offer_to_run(dataset: str, kind: Kind = "answers") -> None:
    """For the models that have no such results yet, if there are any."""
    done = stored(dataset, kind)
    if waiting := [name for name in model_names() if name not in done]:
        offer_models(waiting, dataset, kind)


def offer_models(models: list[str], dataset: str, kind: Kind = "answers") -> None:
    with st.popover("Run a model", key=f"run on {dataset}"):
        if not dataset_path(dataset):
            frame.note("This needs the questions' text. Download it on the Errors page.")
            return
        model = st.selectbox("Model to run", models, key=f"model for {dataset}")
        job = f"{model} on {dataset}", [COMMANDS[kind], f"--data={dataset}", "--", model]
        st.button("Start", key=f"start {dataset}", type="primary", on_click=jobs.start, args=job)


def load_each(
    paths: Mapping[str, Path], load: Callable[[Path], pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """A table that cannot be read says so, and the others still show."""
    tables = {}
    for model, path in paths.items():
        with frame.reporting_problems():
            tables[model] = caches.derived(
                (load.__name__, caches.version(path)), partial(load, path)
            )
    if not tables:
        st.stop()
    return tables


def load_runs(dataset: str, paths: Mapping[str, Path]) -> dict[str, pd.DataFrame]:
    """Their scored rows, with the user's judgements."""
    runs, saved = load_each(paths, _scored_run), caches.judgements()
    if any(run.empty for run in runs.values()):
        raise QavizError(f"{dataset} has no gold answers, so no answer to it is right or wrong.")
    return {model: judged(run, dataset, model, saved) for model, run in runs.items()}


def _scored_run(path: Path) -> pd.DataFrame:
    return scored(load_run(path))


def offer_download(reason: str) -> None:
    if dataset_path(DEV):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        frame.notice(reason)
        is_asked = st.button("Download SQuAD (4 MB)", type="primary")
    if is_asked:
        from qaviz.data.download import download

        with frame.reporting_problems(), st.spinner("Downloading…"):
            download(DEV)
            url.set_value("data", DEV, resets=("article", "page"))
            st.rerun()
