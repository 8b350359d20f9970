#!/usr/bin/env python3
"""`clonesmith spike`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("spike")
