#!/usr/bin/env python3
"""`clonesmith phase-split`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("phase-split")
