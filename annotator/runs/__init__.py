"""Runs, promotion and suggestions, and the interface that a model app implements."""
