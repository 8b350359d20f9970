#!/usr/bin/env python3
"""Simulate and verify a small tumour, with no download."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("demo")
