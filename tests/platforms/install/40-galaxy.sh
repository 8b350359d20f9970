#!/bin/sh
exec "$(dirname "$0")/../../../galaxy_tools/local/install.sh"
