"""The least that any Streamlit page with PyTorch and spaCy has to load."""

import spacy
import streamlit as st
import torch

st.text_input("Question", f"{torch.__version__} {spacy.__name__}")
