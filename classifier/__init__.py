"""Finds the segments of Japanese captions that introduce a place or a person."""
