"""The records of what entries are about. Editors work on them in `annotator.authority`."""
