#!/bin/sh
# Install clonesmith from /opt/source into /opt/clonesmith, on Debian 12. Both image recipes run this.
set -eu
export DEBIAN_FRONTEND=noninteractive
build_tools="gcc libc6-dev python3-dev zlib1g-dev"
apt-get update -qq
apt-get install -qq --no-install-recommends procps python3-venv $build_tools  # Nextflow measures tasks with ps
python3 -m venv /opt/clonesmith
/opt/clonesmith/bin/pip install --quiet --no-cache-dir /opt/source
apt-get purge -qq --auto-remove $build_tools
rm -rf /opt/source /var/lib/apt/lists/*
