"""A preview of an uploaded file, with a choice of its columns."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from qaviz.data.formats import Preview, preview
from qaviz.exceptions import QavizError
from qaviz.ui.imports.uploads import on_disk


def choose_columns(upload: UploadedFile | None, roles: Sequence[str]) -> dict[str, str]:
    """By role: those that the user chose and, for the prediction, one that was found."""
    place = st.container()  # Always there, so that the form below it is not made anew.
    if not upload or not (found := _preview(upload.file_id, upload)):
        return {}
    # On its side, or the passage would push every other column out of a narrow card.
    rows = pd.DataFrame(found.rows).T.rename(columns=lambda number: f"Row {number + 1}")
    place.dataframe(rows, placeholder="")
    chosen = {}
    with place.container(horizontal=True):
        for role in roles if found.names else ():
            usual = getattr(found.chosen, role)
            name = st.selectbox(
                f"{role.capitalize()} column",
                found.names,
                None,
                key=f"{role} column of {upload.file_id}",
                placeholder=usual or "None found",
                width=170,
            )
            if name := name or (usual if role == "prediction" else None):
                chosen[role] = name
    return chosen


@st.cache_resource(max_entries=4, scope="session", show_spinner="Looking at the file…")
def _preview(identity: str, _upload: UploadedFile) -> Preview | None:
    try:
        with on_disk([_upload]) as [path]:
            return preview(path)
    except QavizError:  # Importing it will say what is wrong.
        return None
