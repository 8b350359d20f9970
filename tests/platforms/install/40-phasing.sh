#!/usr/bin/env bash
# WhatsHap, to compare with; Beagle; and a panel for it, the 1000 Genomes haplotypes among SHAPEIT4's examples.
set -euo pipefail
cd "$(dirname "$0")/../../.."
tests/platforms/apt_install.sh beagle python3-venv
mkdir -p .tools/bin

if [[ ! -x .tools/bin/whatshap ]]; then
    /usr/bin/python3 -m venv .tools/whatshap  # it has no wheel after Python 3.13
    .tools/whatshap/bin/pip install --quiet --disable-pip-version-check whatshap==2.8
    ln -sf ../whatshap/bin/whatshap .tools/bin/whatshap
fi

# Unpacked rather than installed, since slim images leave out /usr/share/doc.
if [[ ! -f .tools/panel.vcf.gz ]] && command -v apt-get > /dev/null; then
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    chmod 777 "$folder"
    (cd "$folder" && apt-get -qq download shapeit4-example)
    dpkg-deb --extract "$folder"/*.deb "$folder/files"
    mv "$folder/files/usr/share/doc/shapeit4/examples/test/reference.vcf.gz" .tools/panel.vcf.gz
fi
