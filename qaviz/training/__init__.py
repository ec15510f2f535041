"""Prepared arrays, recipes and the training loop."""
