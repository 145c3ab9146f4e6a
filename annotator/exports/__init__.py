"""Entries and labels on their way to other systems."""
