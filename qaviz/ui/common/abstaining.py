"""Choosing when a model abstains."""

from contextlib import suppress

import streamlit as st

from qaviz.store.results import Settings
from qaviz.ui.common import url

LABEL = "Abstaining"
HELP = (
    "By default a model has its own threshold, and always answers if every question has an answer."
)
USUAL = (1, 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05)


def choose_threshold() -> float | None:
    """In the link, where it may be any from 0 to 1."""
    offered = list(USUAL)
    with suppress(ValueError):
        if 0 <= (asked := float(st.query_params.get("threshold", ""))) <= 1:
            offered.append(asked)
    labels = {"": _label(None)} | {
        f"{each:g}": _label(each) for each in sorted(offered, reverse=True)
    }
    return float(chosen) if (chosen := url.select(LABEL, "threshold", labels, help=HELP)) else None


def ask_threshold(key: str) -> float | None:
    """For a form."""
    return st.selectbox(LABEL, [None, *USUAL], format_func=_label, key=key, help=HELP)


def as_option(threshold: float | None) -> list[str]:
    return [] if threshold is None else [f"--threshold={threshold}"]


def as_parameters(settings: Settings) -> dict[str, str]:
    """For a link that reads as a stored result did."""
    return {} if settings.threshold_from == "model" else {"threshold": f"{settings.threshold:g}"}


def _label(threshold: float | None) -> str:
    if threshold is None:
        return "The default"
    return "Always answer" if threshold == 1 else f"Above a no-answer probability of {threshold:g}"
