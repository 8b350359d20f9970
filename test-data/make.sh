#!/bin/sh
# Makes the donor in this folder again.
set -eu
clonesmith make-donor --outdir "$(dirname "$0")" --genome-size 60000 --depth 70 --seed 1
