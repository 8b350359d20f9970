#!/usr/bin/env bash
# Stands in for GATK's own launcher, which Maven Central does not carry. Installed as .tools/bin/gatk.
exec java -XX:+UseSerialGC -cp "$(dirname "$0")/../gatk/*" org.broadinstitute.hellbender.Main "$@"
