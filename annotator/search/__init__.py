"""Search over entries, suggestions and cues."""
