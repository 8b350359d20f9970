#!/usr/bin/env python3
"""`clonesmith study-step plan`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("study-step", "plan")
