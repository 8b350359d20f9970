#!/bin/sh
# Install clonesmith from /opt/source into /opt/clonesmith, on Debian 13 with Python 3.14. Both image recipes run this.
set -eu
export DEBIAN_FRONTEND=noninteractive
export CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=fallback  # the newest crates need a newer Rust than Debian's
build_tools="cargo gcc libc6-dev zlib1g-dev"
apt-get update -qq
apt-get install -qq --no-install-recommends ca-certificates procps $build_tools  # Nextflow measures tasks with ps
python3.14 -m venv /opt/clonesmith
/opt/clonesmith/bin/pip install --quiet --no-cache-dir /opt/source --requirement /opt/source/bigwig-requirements.txt
apt-get purge -qq --auto-remove $build_tools
rm -rf /opt/source ~/.cargo /var/lib/apt/lists/*
