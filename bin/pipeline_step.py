#!/usr/bin/env python3
"""One step of the Nextflow pipeline; the same as `clonesmith pipeline-step`."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("pipeline-step")
