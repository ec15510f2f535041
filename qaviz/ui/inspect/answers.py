"""Each model's answer to one question."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import plotly.graph_objects as go
import streamlit as st

from qaviz.analysis.attention_evidence import attention_evidence
from qaviz.analysis.diagnosis import diagnose
from qaviz.analysis.experiments import is_right
from qaviz.analysis.explanations import Explanation
from qaviz.analysis.failures import errors_of, failures_in_run
from qaviz.data.examples import Example, Span
from qaviz.exceptions import QavizError
from qaviz.figures import cards, markup
from qaviz.readers.answer import Answer
from qaviz.scoring import score
from qaviz.store.models import DEFAULT_MODEL, listed_models
from qaviz.study.datasets import Dataset
from qaviz.study.systems import settings_for
from qaviz.ui.common import abstaining, caches, frame, url
from qaviz.ui.common.category_test import show_category_test


def choose_models() -> list[str]:
    return url.multiselect("Models", "model", list(listed_models()), [DEFAULT_MODEL])


def choose_settings(data: Dataset | None) -> None:
    """A data set's question is read as it is in a run."""
    threshold = abstaining.choose_threshold()
    key = "settings", None if data is None else data.fingerprint, threshold
    settings = caches.derived(
        key, lambda: settings_for([] if data is None else data.examples, threshold)
    )
    caches.read_with(settings)
    if settings.threshold_from == "data":
        frame.note("Every question of this data set has an answer, so the models always answer.")


def gold_span(example: Example) -> Span | None:
    return example.answers[0].span if example.answers else None


def ask(models: Sequence[str], example: Example) -> dict[str, Answer]:
    """A model that cannot be loaded says so, and the others still answer."""
    if not models:
        frame.notice("Choose at least one model.")
    answers, problems = {}, []
    with st.spinner("Reading…"), _fetching_plotly():
        for model in models:
            try:
                answers[model] = caches.studied(
                    model, example, "answer", lambda r: r.study(example)
                )
            except QavizError as error:
                problems.append(str(error))
    for problem in dict.fromkeys(problems):
        frame.problem(problem)
    return answers


def show_answers(answers: Mapping[str, Answer], example: Example, data: Dataset | None) -> None:
    gold, models = gold_span(example), list(answers)
    st.html(markup.block("qa-headline", example.question))
    in_a_row = 2 if len(models) == 4 else min(3, len(models))
    for first in range(0, len(models), in_a_row):
        columns = st.columns(in_a_row)
        for column, model in zip(columns, models[first:], strict=False):
            facts = {"Assumed": caches.reader(model).assumption} | _verdict(
                model, answers[model], example, data
            )
            card = cards.answer_card(model, answers[model], gold, facts)
            column.container(border=True, height="stretch").html(card)
    with st.container(horizontal=True):
        kinds = dict.fromkeys("predicted" if a.span else "declined" for a in answers.values())
        st.html(markup.key([*kinds, "gold"] if gold else kinds), width="content")
        if example.labelled:
            frame.note(f"Gold: {cards.gold_text(example)}")


def offer_category_tests(answers: Mapping[str, Answer], example: Example) -> None:
    wrong = [
        m
        for m, a in answers.items()
        if example.labelled and not score(a.text, example.gold_texts)[0]
    ]
    if wrong and st.query_params.get("test"):
        for model in wrong:
            show_category_test(model, example)
    elif wrong:
        about = "Tries small changes to the text, each against control changes of the same size."
        st.button("Find the cause", help=about, on_click=url.set_value, args=("test", "1"))


@contextmanager
def _fetching_plotly() -> Iterator[None]:
    """A tab's first chart takes a second to load Plotly. A blank one does that during the wait."""
    slot = st.empty()
    if "has_plotly" not in st.session_state:
        st.session_state.has_plotly = True
        hidden, clear = {"visible": False}, "rgba(0,0,0,0)"
        layout = {"xaxis": hidden, "yaxis": hidden, "paper_bgcolor": clear, "plot_bgcolor": clear}
        slot.plotly_chart(go.Figure(layout=layout), height=10, config={"staticPlot": True})
    yield
    slot.empty()


def _verdict(model: str, answer: Answer, example: Example, data: Dataset | None) -> dict[str, str]:
    if not example.labelled:
        return {}
    if score(answer.text, example.gold_texts)[0]:
        return {"Verdict": "Right"}
    found = _stored(model, answer, example, data) or Explanation(
        diagnose(example, answer.text, answer.span)
    )
    is_withheld = (
        example.answers
        and not answer.span
        and is_right(answer.candidates[0].text, example.gold_texts)
    )
    verdict = "Its best span is right, but withheld" if is_withheld else "Wrong"
    return {
        "Verdict": f"{verdict}. {cards.explained_name(found)}. {found.diagnosis.evidence}",
        "Attention": attention_evidence(found.diagnosis, answer),
    }


def _stored(
    model: str, answer: Answer, example: Example, data: Dataset | None
) -> Explanation | None:
    """What Errors says of this same answer."""
    for result in () if data is None else data.results().values():
        if (
            result.model == model
            and not result.outdated
            and result.origin.settings.threshold == answer.threshold
        ):
            run = caches.derived(caches.version(result.path), result.load)
            same = (
                (run["id"] == example.id)
                & (run["start"] == answer.start)
                & (run["end"] == answer.end)
            )
            for failure in failures_in_run(errors_of(run[same]), {example.id: example}):
                return failure.explanation
    return None
