#!/usr/bin/env python3
"""Put the SMC-Het study's errors into copy-number calls."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("scramble-cna")
