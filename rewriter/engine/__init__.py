"""The rewriters, their aligners and their metrics. No Django."""
