"""Editors' work on names: browsing, changing, merging, splitting and undoing, and the authority list."""
