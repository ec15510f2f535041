"""Choosing a data set, finding its results, and fetching its text."""

from collections.abc import Mapping

import streamlit as st

from qaviz.data.datasets import DEV, SAMPLE, dataset_path
from qaviz.store.datasets import dataset_labels
from qaviz.store.models import listed_models
from qaviz.store.results import Kind, Result
from qaviz.study.datasets import Dataset
from qaviz.study.provenance import assumptions
from qaviz.study.runs import Run
from qaviz.study.systems import Measured
from qaviz.ui.common import abstaining, caches, frame, jobs, url

COMMANDS = {"answers": ["record"], "stress": ["stress"], "attention": ["claims", "--again"]}
NOTHING_YET = "No model has results on these questions yet. Run one, or import predictions."


def choose_dataset(default: str | None = None, resets: tuple[str, ...] = ()) -> Dataset:
    """The default is SQuAD if its text is here, and otherwise the sample."""
    default = default or (DEV if dataset_path(DEV) else SAMPLE)
    name = url.select("Questions", "data", dataset_labels(), default, resets, width=200)
    url.pin("data", name)
    return caches.dataset(name)


def choose_results(kind: Kind, resets: tuple[str, ...] = ()) -> tuple[Dataset, dict[str, Result]]:
    """A data set, and the chosen systems' results on it. With none, the page ends here."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        data = choose_dataset(DEV, resets)
        results = data.results(kind)
        current = [label for label, result in results.items() if not result.outdated]
        chosen = url.multiselect(
            "Models", "model", list(results), current or list(results), resets=("page",)
        )
        offer_to_run(data, results, kind)
    jobs.show_jobs()
    if not chosen:
        frame.notice("Choose at least one model." if results else NOTHING_YET)
        st.stop()
    explain_results(results := {label: results[label] for label in chosen})
    return data, results


def explain_results(results: Mapping[str, Result]) -> None:
    """Which are not current, and what was decided for the user about abstaining."""
    outdated: dict[str, list[str]] = {}
    for label, result in results.items():
        outdated.setdefault(result.outdated, []).append(label)
    for reason, labels in outdated.items():
        if reason:
            frame.notice(f"{'; '.join(labels)}: {reason}")
    if said := [
        each for label, result in results.items() for each in assumptions(label, result.origin)
    ]:
        frame.note(" ".join(said))


def offer_to_run(data: Dataset, results: Mapping[str, Result], kind: Kind = "answers") -> None:
    """The models that have no such results yet come first."""
    with st.popover("Run a model", key=f"run on {data.name}"):
        if not data.has_text:
            frame.note("This needs the questions' text. Download it on the Errors page.")
            return
        models = sorted(listed_models(), key=results.__contains__)
        model = st.selectbox("Model to run", models, key=f"model for {data.name}")
        options = abstaining.as_option(abstaining.ask_threshold(f"threshold for {data.name}"))
        command = [*COMMANDS[kind], f"--data={data.name}", *options, "--", model]
        job = f"{model} on {data.name}", command
        st.button("Start", key=f"start {data.name}", type="primary", on_click=jobs.start, args=job)


def load_each(results: Mapping[str, Result]) -> dict[str, Measured]:
    """A table that cannot be read says so, and the others still show."""
    loaded = {}
    for label, result in results.items():
        with frame.reporting_problems():
            table = caches.derived(caches.version(result.path), result.load)
            loaded[label] = Measured(table, result.origin, result)
    if not loaded:
        st.stop()
    return loaded


def load_runs(data: Dataset, results: Mapping[str, Result]) -> dict[str, Run]:
    return {label: Run(label, data, measured) for label, measured in load_each(results).items()}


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
