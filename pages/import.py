"""Import: the user's own data, predictions and models."""

import streamlit as st

from qaviz.figures.markup import block
from qaviz.ui import frame, jobs
from qaviz.ui.import_forms import data_form, model_form, predictions_form
from qaviz.ui.import_list import show_imports

FORMS = {"Questions": data_form, "Predictions": predictions_form, "A model": model_form}

with frame.page("Import"):
    for column, (title, form) in zip(st.columns(3, gap="medium"), FORMS.items(), strict=True):
        with column, frame.reporting_problems():
            st.html(block("qa-headline", title))
            form()
    jobs.show_jobs()
    show_imports()
