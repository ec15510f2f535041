"""Layers, attention points and one file an architecture."""
