"""Cleaning, tokenising and joining cues into sentences. No Django."""
