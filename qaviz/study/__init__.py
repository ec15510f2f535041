"""Each workflow, written once, for notebooks, pages and commands.

Scoring a prediction file does without pandas, so these modules import it only where they use it.
"""
