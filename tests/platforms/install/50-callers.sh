#!/usr/bin/env bash
# Mutect2 and freebayes, for the study's ready entries.
set -euo pipefail
platforms=$(cd "$(dirname "$0")/.." && pwd)
tools=$platforms/../../.tools
mkdir -p "$tools/bin"

"$platforms/apt_install.sh" freebayes samtools
command -v mvn > /dev/null || "$platforms/apt_install.sh" default-jre-headless maven
if [[ ! -d $tools/gatk ]]; then
    flock "$tools" mvn -B -q -f "$platforms/gatk/pom.xml" dependency:copy-dependencies \
        -DincludeScope=runtime -DoutputDirectory="$tools/gatk.partial"
    mv "$tools/gatk.partial" "$tools/gatk"
fi
install "$platforms/gatk/gatk.sh" "$tools/bin/gatk"
