#!/usr/bin/env python3
"""One step of the Nextflow pipeline."""

from clonesmith.cli.pipeline_step import main

if __name__ == "__main__":
    main()
