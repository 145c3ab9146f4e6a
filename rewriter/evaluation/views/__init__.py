"""The evaluation's pages."""
