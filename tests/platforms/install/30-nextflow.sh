#!/usr/bin/env bash
# Two Nextflow engines, Slurm and Apptainer.
set -euo pipefail
platforms=$(cd "$(dirname "$0")/.." && pwd)
tools=$platforms/../../.tools
mkdir -p "$tools/bin"

command -v mvn > /dev/null || "$platforms/apt_install.sh" default-jre-headless maven
"$platforms/apt_install.sh" openjdk-17-jre-headless git procps slurmctld slurmd slurm-client munge debootstrap
for engine in oldest strict; do
    jars=$tools/nextflow/$engine
    if [[ ! -d $jars ]]; then
        flock "$tools" mvn -B -q -f "$platforms/nextflow/pom.xml" -P "$engine" dependency:copy-dependencies \
            -DincludeScope=runtime -DoutputDirectory="$jars.partial"
        mv "$jars.partial" "$jars"
    fi
    install "$platforms/nextflow/engine.sh" "$tools/bin/nextflow-$engine"
done

# Without micromamba, the conda and Apptainer tests skip and say why.
if [[ ! -e $tools/bin/apptainer ]] && command -v micromamba > /dev/null; then
    micromamba create --quiet --yes --prefix "$tools/apptainer" --channel conda-forge apptainer
    ln -s ../apptainer/bin/apptainer "$tools/bin/apptainer"
fi

# A stand-in for python:3.14-slim that needs no image registry. It trusts what this machine trusts.
base=$tools/debian-base
if [[ -e $tools/bin/apptainer && ! -d $base ]] && ((EUID == 0)); then
    rm -rf "$base.partial"
    debootstrap --variant=minbase trixie "$base.partial" > /dev/null
    micromamba create --quiet --yes --prefix "$base.partial/opt/python" --relocate-prefix /opt/python --always-copy \
        --channel conda-forge python=3.14
    ln -s /opt/python/bin/python3.14 "$base.partial/usr/local/bin/"
    cp -r /usr/local/share/ca-certificates "$base.partial/usr/local/share/"
    mv "$base.partial" "$base"
fi
