#!/usr/bin/env python3
"""Find the clones and their tree from read counts: `clonesmith reconstruct`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("reconstruct")
