"""Seeded changes to questions and passages, and how often each makes a reader fail."""
