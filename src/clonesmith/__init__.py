"""Tumours whose truth is known, and the scores of the methods that try to recover it."""

__version__ = "0.1.0"
