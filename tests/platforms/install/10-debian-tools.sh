#!/usr/bin/env bash
# The outside programs that the simulator's output is checked with.
exec "$(dirname "$0")/../apt_install.sh" samtools bcftools bwa minimap2 freebayes delly picard-tools
