#!/usr/bin/env bash
# Install the named Debian packages, unless they are there. Without apt, their tests skip and say why.
set -euo pipefail
command -v apt-get > /dev/null || exit 0
exec 9< "$0"
flock 9  # the install scripts run side by side
missing=()
for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2> /dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 update
"${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends "${missing[@]}" > /dev/null
