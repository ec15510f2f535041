"""What a tab has studied is its own, and is kept only within bounds."""

import pytest
from streamlit.testing.v1 import AppTest

from qaviz.ui.common import caches

MEGABYTE = 10**6


def script():
    import numpy as np
    import streamlit as st

    from qaviz.data.examples import Example
    from qaviz.ui.common import caches

    computed = st.session_state.computed = []
    for key, size in st.session_state.asked:

        def compute(reader, key=key, size=size):
            computed.append(key)
            return {"heads": [np.zeros(size, np.uint8)]}

        caches.studied("coattention", Example("", "", "Gulls", "Who?"), key, compute)


@pytest.fixture
def computed(monkeypatch):
    """Asks for results of these sizes in a tab. Gives the keys of those that were not cached."""

    def ask(tab, sizes):
        monkeypatch.setattr(
            "streamlit.runtime.caching.cache_resource_api.get_session_id_or_throw", lambda: tab
        )
        app = AppTest.from_function(script, default_timeout=60)
        app.session_state.asked = list(sizes.items())
        assert not app.run().exception
        return app.session_state.computed

    yield ask
    caches._results.clear()


def test_a_tab_keeps_its_latest_results_to_itself(computed):
    sizes = dict.fromkeys(range(caches.STUDIED_PER_TAB + 1), 1)
    assert computed("one", sizes) == list(sizes)
    assert len(caches._results) == caches.STUDIED_PER_TAB
    assert computed("one", {1: 1, 0: 1}) == [0]
    assert computed("other", {1: 1}) == [1]


def test_all_tabs_share_one_bound_in_bytes(computed):
    third = caches.STUDIED_BYTES // 3 - MEGABYTE
    for tab in "abcd":
        computed(tab, {"answer": third})
    assert [computed(tab, {"answer": third}) for tab in "dcba"] == [[], [], [], ["answer"]]
    too_large = {"huge": caches.STUDIED_BYTES + 1}
    assert computed("a", too_large) == computed("a", too_large) == ["huge"]
