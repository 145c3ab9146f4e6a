"""Programmes' video and audio."""
