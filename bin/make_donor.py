#!/usr/bin/env python3
"""Make a synthetic normal sample."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("make-donor")
