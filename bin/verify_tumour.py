#!/usr/bin/env python3
"""Check a simulated tumour's reads against its truth."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("verify")
