"""Cleaning, tokenising and joining cues into sentences; messages and progress. No Django."""
