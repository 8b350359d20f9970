#!/usr/bin/env python3
"""Keep a random set of a VCF's passing SNVs."""

from clonesmith.cli.main import launch

if __name__ == "__main__":
    launch("thin-vcf")
