"""Where Inspect's passage and question come from: an example, or the user's own text."""

from itertools import islice

import streamlit as st

from qaviz.data.datasets import DEV, SAMPLE, dataset_path
from qaviz.data.examples import Example
from qaviz.store.datasets import dataset_labels, imported_datasets
from qaviz.study.datasets import Dataset
from qaviz.ui.common import caches, frame, url
from qaviz.ui.common.datasets import offer_download

MAX_LISTED = 500  # Any other opens from Errors, or by its id in the link.
OWN = "own"
OPENING = "sample-002"  # The main models all answer it.
# Parameters that count sentences or words, and so mean nothing in another text.
POSITIONS = ("zoom", "attended", "word", "part", "test", "rows", "columns", "hidden")


def choose_example() -> tuple[Example | None, Dataset | None]:
    """The example that the URL names, if its text is at hand, and the data set that it is from."""
    dataset = st.query_params.get("data", SAMPLE)
    if imported_datasets() or dataset != SAMPLE:
        dataset = url.select("Questions", "data", dataset_labels(), SAMPLE, ("example", *POSITIONS))
    data = caches.dataset(dataset)
    examples = caches.examples(data)
    first = OPENING if dataset == SAMPLE else next(iter(examples), "")
    asked = st.query_params.get("example") or first
    known = dict(islice(examples.items(), MAX_LISTED))
    if asked not in known and asked != OWN:
        if dataset == SAMPLE and asked not in examples:
            data = caches.dataset(DEV)
        found = caches.examples(data).get(asked)
        known = ({asked: found} if found else {}) | known
    if own := st.session_state.get(OWN):
        known = {OWN: own} | {key: example for key, example in known.items() if key != OWN}
    labels = {
        key: "Your own text"
        if e is own
        else ": ".join(filter(None, [e.title.replace("_", " "), e.question[:200]]))
        for key, e in known.items()
    }
    if asked not in known:
        labels = {asked: "Choose an example"} | labels
    example = known.get(url.select("Example", "example", labels, first, POSITIONS))
    return example, None if example is own else data


def open_on_inspect(example: Example, **parameters: str) -> None:
    """For a text that no link can name."""
    st.session_state[OWN] = example
    st.switch_page(frame.PAGES["Inspect"], query_params={"example": OWN, **parameters})


def question_form(example: Example | None) -> None:
    shown = (example.passage, example.question) if example else ("", "")
    if st.session_state.get("form_text") != shown or "passage" not in st.session_state:
        st.session_state.form_text = shown
        st.session_state.passage, st.session_state.question = shown
    with st.form("ask", border=False):
        st.text_area("Passage", key="passage", height=150, placeholder="Paste a passage")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Question", key="question", placeholder="Ask about it")
            st.form_submit_button("Answer", type="primary", on_click=_take_own_text)


def explain_missing_example() -> None:
    if st.query_params.get("example") == OWN:
        frame.notice("Links never carry pasted text. Paste the passage and question again.")
    elif dataset_path(DEV):
        frame.notice("No question has the id in this link. Choose an example, or paste your own.")
    else:
        offer_download("This link's question is not in the sample. It may be one of SQuAD's.")


def _take_own_text() -> None:
    text = st.session_state.passage, st.session_state.question
    is_new = text != st.session_state.form_text
    if is_new or not any(text):
        st.session_state[OWN] = Example(OWN, "", *text, labelled=False)
        # After a link to pasted text, its positions are for the text that is pasted again.
        url.set_value("example", OWN, POSITIONS if any(st.session_state.form_text) else ())
