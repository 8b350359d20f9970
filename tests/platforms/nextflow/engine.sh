#!/usr/bin/env bash
# Nextflow, from the jars of one engine. It is installed as nextflow-oldest and nextflow-strict.
engine=${0##*-}
[[ $engine == strict ]] && export NXF_SYNTAX_PARSER=v2
opens=()
for package in java.{lang,io,nio,net,util,util.concurrent.locks,util.concurrent.atomic,nio.file.spi,util.regex} \
    sun.{nio.ch,nio.fs,net.www.protocol.{http,https,ftp,file}}; do
    opens+=("--add-opens=java.base/$package=ALL-UNNAMED")
done
export NXF_DISABLE_CHECK_LATEST=true NXF_OFFLINE=${NXF_OFFLINE:-true} NXF_CLI="nextflow $*"
quick_start=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms400m -Xmn256m -XX:MetaspaceSize=256m)
# The Groovy of these engines cannot read the classes of Java 25.
java=(/usr/lib/jvm/java-17-openjdk-*/bin/java)
exec "${java[0]}" "${opens[@]}" "${quick_start[@]}" -Dfile.encoding=UTF-8 \
    -cp "$(dirname "$0")/../nextflow/$engine/*" nextflow.cli.Launcher "$@"
