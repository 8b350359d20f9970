#!/usr/bin/env python3
"""`clonesmith study-step prepare`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("study-step", "prepare")
