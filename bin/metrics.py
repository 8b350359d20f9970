#!/usr/bin/env python3
"""Compare metrics for reconstructions on 30 trees and their mistakes."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("metrics")
