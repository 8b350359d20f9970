#!/usr/bin/env python3
"""Score a subclonal reconstruction by the rules of the SMC-Het challenge."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("score")
