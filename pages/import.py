"""Import: the user's own data, predictions and models."""

import streamlit as st

from qaviz.ui.common import frame, jobs
from qaviz.ui.common.datasets import offer_download
from qaviz.ui.imports.forms import data_form, model_form, predictions_form
from qaviz.ui.imports.listing import show_imports

FORMS = {"Questions": data_form, "Predictions": predictions_form, "A model": model_form}

with frame.page("Import"):
    for column, (title, form) in zip(st.columns(3, gap="medium"), FORMS.items(), strict=True):
        with column, frame.reporting_problems():
            frame.heading(title)
            form()
    jobs.show_jobs()
    offer_download("To import predictions on SQuAD 2.0 dev, download its text first.")
    show_imports()
