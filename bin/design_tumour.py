#!/usr/bin/env python3
"""Write tumour designs: presets, random cohorts, a growth model, or a table of frequencies."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("design")
