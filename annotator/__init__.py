"""The platform: one subpackage a subject."""
