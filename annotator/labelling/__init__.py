"""Marks, descriptions, queues and agreement."""
