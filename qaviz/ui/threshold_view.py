"""Sliders for the no-answer threshold and an ensemble's shares, and calibration."""

from functools import partial

import pandas as pd
import streamlit as st

from qaviz.analysis import thresholds
from qaviz.analysis.store import stored
from qaviz.data.model_folder import EnsembleConfig
from qaviz.data.models import config_of, model_names
from qaviz.figures import markup
from qaviz.figures.estimates import CURVES, calibration_lines, threshold_lines
from qaviz.ui import caches, frame, url
from qaviz.ui.compared import Compared
from qaviz.ui.tables import offer_csv


def threshold_view(compared: Compared) -> None:
    names = {name: name for name in compared.runs}
    default = "ensemble" if "ensemble" in names else None
    model = url.select("Model", "tuned", names, default, ("threshold", "r"), width=280)
    run, config = compared.runs[model], config_of(model) if model in model_names() else None
    curve = compared.cached(("curve", model), partial(thresholds.threshold_curve, run))
    left, right = st.columns([3, 2], gap="large")
    with left:
        own = round(config.threshold, 2) if config else 0.5
        threshold = url.slider("No-answer threshold", "threshold", 0.0, 1.0, 0.01, own)
        path = stored(compared.dataset, "shares").get(model)
        if path and isinstance(config, EnsembleConfig):
            (first, share), (second, _) = config.members.items()
            share = url.slider("r, the first member's share", "r", 0.0, 1.0, 0.1, round(share, 1))
            frame.note(f"{share:.1f} × {first} + {1 - share:.1f} × {second}")
            key = "shares", caches.version(path)
            curves = compared.cached(
                key, lambda: thresholds.share_curves(run, thresholds.load_shares(path))
            )
            curve = curves[round(10 * share)]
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
        offer_csv(curve, "thresholds")
    with right:
        tables = compared.cached(("calibration", model), partial(thresholds.calibrations, run))
        st.html(markup.block("qa-strong", "Calibration, as recorded"))
        frame.chart(calibration_lines(tables))
        gaps = ", ".join(
            f"{name.lower()} {thresholds.calibration_error(t):.1%}" for name, t in tables.items()
        )
        frame.note(f"A calibrated model follows the diagonal. Mean distance from it: {gaps}.")
        offer_csv(pd.concat(tables, names=["of"]).reset_index(level=0), "calibration")
