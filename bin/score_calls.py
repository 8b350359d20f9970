#!/usr/bin/env python3
"""Score a somatic caller against a simulated tumour."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("score-calls")
