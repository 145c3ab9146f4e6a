"""Scores, alignment studies and experiments, as pages, an API and commands."""
