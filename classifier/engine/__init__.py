"""The classifier's mathematics. No Django."""
