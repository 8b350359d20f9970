#!/usr/bin/env python3
"""`clonesmith phase`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("phase")
