"""Putting an explanation to the test, by changing what a reader sees."""
