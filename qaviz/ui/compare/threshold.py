"""Sliders for the no-answer threshold and an ensemble's shares, and calibration."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st

from qaviz.analysis import thresholds
from qaviz.data.model_folder import EnsembleConfig
from qaviz.figures import markup
from qaviz.figures.estimates import CURVES, calibration_lines, threshold_lines
from qaviz.store.models import find_model
from qaviz.store.results import find_result
from qaviz.ui.common import frame, url
from qaviz.ui.common.tables import Stamp, offer_csv, stamp_of
from qaviz.ui.compare.compared import Compared


@st.fragment  # A slider then reruns this view, and not the page.
@frame.reporting_problems()
def threshold_view(compared: Compared) -> None:
    with st.container(horizontal=True, gap="large"):
        resets = "threshold", "r"
        model = url.select("Model", "tuned", list(compared.runs), "ensemble", resets, width=280)
        sliders = st.container(horizontal=True, gap="large")
    run, result = compared.runs[model], compared.results[model]
    origin, stamp = result.origin, stamp_of({model: result.origin}, compared.comparison.part)
    curve = compared.cached(("curve", model), partial(thresholds.threshold_curve, run))
    left, right = st.columns([3, 2], gap="large")
    with sliders:
        own = 0.5 if origin.settings.threshold is None else round(origin.settings.threshold, 2)
        threshold = url.slider("No-answer threshold", "threshold", 0.0, 1.0, 0.01, own)
    title = "Scores at each threshold"
    shares = find_result(
        "shares", origin.data_fingerprint, origin.model_fingerprint, origin.settings.variant
    )
    if (
        shares
        and result.model
        and isinstance(config := find_model(result.model).config, EnsembleConfig)
    ):
        (first, share), (second, _) = config.members.items()
        with sliders:
            share = url.slider("r, the first member's share", "r", 0.0, 1.0, 0.1, round(share, 1))
        title += f", for {share:.1f} × {first} + {1 - share:.1f} × {second}"
        curves = compared.cached(
            ("shares", model, shares),
            lambda: thresholds.share_curves(run, shares.load()),
        )
        curve = curves[round(10 * share)].assign(r=share)
    with left:
        st.html(markup.block("qa-strong", title))
        _show_curve(curve, threshold, stamp)
    with right:
        st.html(markup.block("qa-strong", "Calibration, as recorded"))
        _show_calibration(
            compared.cached(("calibration", model), partial(thresholds.calibrations, run)), stamp
        )


def _show_curve(curve: pd.DataFrame, threshold: float, stamp: Stamp) -> None:
    at, best = curve.iloc[round(thresholds.STEPS * threshold)], curve.loc[curve["f1"].idxmax()]
    rows = [
        [
            label,
            f"{row['threshold']:.2f}",
            *("" if pd.isna(row[key]) else f"{row[key]:.2f}" for key in CURVES),
        ]
        for label, row in (("Chosen", at), ("Best F1 here", best))
    ]
    st.html(markup.table(["", "Threshold", *CURVES.values()], rows))
    frame.chart(threshold_lines(curve, threshold))
    frame.note("A setting that is chosen on these questions scores a little too high on them.")
    offer_csv(curve, "thresholds", stamp)


def _show_calibration(tables: Mapping[str, pd.DataFrame], stamp: Stamp) -> None:
    frame.chart(calibration_lines(tables))
    gaps = ", ".join(
        f"{name.lower()} {thresholds.calibration_error(t):.1%}" for name, t in tables.items()
    )
    frame.note(f"A calibrated model follows the diagonal. Mean distance from it: {gaps}.")
    offer_csv(pd.concat(tables, names=["of"]).reset_index(level=0), "calibration", stamp)
