"""The least that a rerun can do: three widgets, and a small heatmap that each one changes."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.selectbox("Question type", ["All", "who", "what", "when", "where", "why"])
st.slider("Threshold", 0.0, 1.0, 0.5)
st.button("Next")
st.plotly_chart(go.Figure(go.Heatmap(z=np.random.default_rng().random((12, 30)))))
