"""Rewrites English video captions as action descriptions."""
