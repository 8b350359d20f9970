#!/usr/bin/env python3
"""`clonesmith study-step simulate`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("study-step", "simulate")
