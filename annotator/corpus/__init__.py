"""Programmes, their cues and sentences, and the categories that segments are about."""
