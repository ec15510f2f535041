"""Widgets whose value lives in the URL, so that every view has a link.

Only an option's key is written, never its label, which may quote a pasted passage.
Streamlit's own binding writes labels.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st


def set_value(name: str, value: str | Sequence[str] | None, resets: Sequence[str] = ()) -> None:
    """Write one parameter, and drop those in `resets`, which depended on it."""
    if value is None:  # A segmented control was clicked on its current choice.
        return
    for dependent in resets:
        st.query_params.pop(dependent, None)
    st.query_params[name] = value or ""


def select(
    label: str,
    name: str,
    options: Mapping[str, str],
    default: str | None = None,
    resets: Sequence[str] = (),
    **style: Any,
) -> str:
    """A drop-down list of `options`, key to label. The default is the first."""
    return _choose(st.selectbox, label, name, options, default, resets, style)


def segments(label: str, name: str, options: Mapping[str, str], default: str | None = None) -> str:
    """A row of buttons. Their labels are Markdown, so they must be our own words."""
    style = {"label_visibility": "collapsed"}
    return _choose(st.segmented_control, label, name, options, default, (), style)


def multiselect(label: str, name: str, options: Sequence[str], default: Sequence[str]) -> list[str]:
    asked = st.query_params.get_all(name) if name in st.query_params else default
    chosen = [option for option in dict.fromkeys(asked) if option in options]
    st.multiselect(label, options, **_bound(name, chosen, ()))
    return chosen


def search(label: str, name: str, resets: Sequence[str], **style: Any) -> str:
    text = st.query_params.get(name, "")
    st.text_input(label, **_bound(name, text, resets), **style)
    return text


def _choose(
    widget: Any,
    label: str,
    name: str,
    options: Mapping[str, str],
    default: str | None,
    resets: Sequence[str],
    style: Mapping[str, Any],
) -> str:
    value = st.query_params.get(name, default)
    if value is None or value not in options:
        value = default or next(iter(options))
    widget(label, list(options), format_func=options.get, **_bound(name, value, resets), **style)
    return value


def _bound(name: str, value: object, resets: Sequence[str]) -> dict[str, Any]:
    key = f"url_{name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: set_value(name, st.session_state[key], resets)}
