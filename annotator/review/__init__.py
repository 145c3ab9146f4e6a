"""Editors' decisions, and the entries that they approve."""
