#!/usr/bin/env python3
"""Count and model tumour mutational burden; the same as `clonesmith tmb`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("tmb")
