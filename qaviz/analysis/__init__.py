"""Runs, error categories and slices. Nothing here imports torch."""
