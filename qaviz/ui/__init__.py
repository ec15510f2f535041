"""Streamlit components and caches that pages share."""
