"""One error's experiment, run on request."""

import streamlit as st

from qaviz.analysis.probes.category_tests import (
    CONFIRMED,
    NOT_CONFIRMED,
    NOT_TESTABLE,
    run_category_tests,
)
from qaviz.data.examples import Example
from qaviz.figures import cards, markup
from qaviz.ui.common import caches, frame

ROLES = ("Before", "After", "Control")
VERDICTS = {
    CONFIRMED: "a cause is shown",
    NOT_CONFIRMED: "no cause is shown",
    NOT_TESTABLE: "there is nothing to try",
}


def show_category_test(model: str, example: Example) -> None:
    with frame.reporting_problems():
        with st.spinner("Testing…"):
            tests = caches.studied(
                model,
                example,
                ("test", example.id),
                lambda r: run_category_tests(r, list(r.predict([example]))),
            )
        if not (test := tests.get(example.id)):
            frame.notice(f"{model} answers this rightly now, so there is nothing to test.")
            return
        st.html(
            markup.block("qa-strong qa-verdict", f"{model}: {VERDICTS[test.verdict]}")
            + markup.block("", test.reason)
            + cards.trial_table(dict(zip(ROLES, test.trials, strict=False)), "gold")
        )
