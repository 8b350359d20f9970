#!/usr/bin/env python3
"""`clonesmith allocate-reads`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("allocate-reads")
