"""Widgets whose value lives in the URL, so that every view has a link.

Only an option's key is written, never its label, which may quote a pasted passage.
Streamlit's own binding writes labels.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

N = TypeVar("N", int, float)
Options = Mapping[str, str] | Sequence[str]  # key to label, or keys that are their own labels


def set_value(
    name: str, value: str | float | Sequence[str] | None, resets: Sequence[str] = ()
) -> None:
    """Write one parameter, and drop those in `resets`, which depended on it."""
    if value is None:  # A segmented control was clicked on its current choice.
        return
    for dependent in resets:
        st.query_params.pop(dependent, None)
    st.query_params[name] = str(value) if isinstance(value, int | float) else value or ""


def pin(name: str, value: str) -> None:
    """Write a default that depends on the machine, because a link must not."""
    if st.query_params.get(name) != value:
        set_value(name, value)


def select(
    label: str,
    name: str,
    options: Options,
    default: str | None = None,
    resets: Sequence[str] = (),
    **style: Any,
) -> str:
    """A drop-down list. The default is the first."""
    return _choose(st.selectbox, label, name, _labelled(options), default, resets, style)


def segments(
    label: str,
    name: str,
    options: Mapping[str, str],
    default: str | None = None,
    resets: Sequence[str] = (),
) -> str:
    """A row of buttons. Their labels are Markdown, so they must be our own words."""
    style = {"label_visibility": "collapsed"}
    return _choose(st.segmented_control, label, name, options, default, resets, style)


def toggles(label: str, name: str, options: Mapping[str, str]) -> str | None:
    """Like `segments`, but none need be on."""
    value, key = st.query_params.get(name), f"url_{name}"
    st.session_state[key] = value if value in options else None
    return st.pills(
        label,
        list(options),
        format_func=options.__getitem__,
        key=key,
        on_change=lambda: set_value(name, st.session_state[key] or ""),
        label_visibility="collapsed",
    )


def slider(
    label: str, name: str, low: N, high: N, step: N, default: N, resets: Sequence[str] = ()
) -> N:
    try:
        steps = round((float(st.query_params.get(name, default)) - low) / step)
        value = min(max(round(low + steps * step, 6), low), high)
    except (ValueError, OverflowError):
        value = default
    st.slider(label, low, high, step=step, **_bound(name, value, resets))
    return value


def multiselect(
    label: str,
    name: str,
    options: Options,
    default: Sequence[str],
    resets: Sequence[str] = (),
) -> list[str]:
    asked = st.query_params.get_all(name) if name in st.query_params else default
    chosen = [option for option in dict.fromkeys(asked) if option in options]
    shown = _labelled(options).__getitem__
    st.multiselect(
        label, list(options), format_func=shown, wrap=True, **_bound(name, chosen, resets)
    )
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
        value = default if default is not None and default in options else next(iter(options))
    widget(label, list(options), format_func=options.get, **_bound(name, value, resets), **style)
    return value


def _labelled(options: Options) -> Mapping[str, str]:
    return options if isinstance(options, Mapping) else {key: key for key in options}


def _bound(name: str, value: object, resets: Sequence[str]) -> dict[str, Any]:
    key = f"url_{name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: set_value(name, st.session_state[key], resets)}
