"""File readers and writers. No Django."""
