#!/bin/sh
# Install Galaxy and planemo under .tools/. They pin different versions of the same
# libraries, so each gets an environment of its own. Nothing is compiled: that takes
# longer than all the rest, and most of the modules are never imported.
set -eu
home=$(cd "$(dirname "$0")/../.." && pwd)/.tools/galaxy
[ -e "$home/installed" ] && exit 0

"${PYTHON:-python3}" -m venv "$home/planemo"
"$home/planemo/bin/pip" install --quiet --disable-pip-version-check uv
uv=$home/planemo/bin/uv
"$uv" pip install --quiet --python "$home/planemo" planemo==0.75.48
"$uv" venv --quiet --clear --python "$home/planemo/bin/python" "$home/server"
# Galaxy pins a release of certifi that package indexes may not list.
echo 'certifi>=2026.10.18' > "$home/overrides.txt"
"$uv" pip install --quiet --python "$home/server" --override "$home/overrides.txt" galaxy==26.1.2
touch "$home/installed"
