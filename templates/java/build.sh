#!/bin/sh
# Builds the program as the folder out/my-engine.
set -eu
case $0 in */*) cd "${0%/*}" ;; esac

if ! command -v mvn >/dev/null || ! command -v javac >/dev/null; then
    echo "error: this needs a JDK and Maven;" \
        "on Debian, run \`apt-get install default-jdk-headless maven\`" >&2
    exit 1
fi

rm -rf out/my-engine
mvn --batch-mode --quiet package dependency:copy-dependencies -DoutputDirectory=out/my-engine >&2
cp target/engine.jar engine.toml out/my-engine
echo "wrote $PWD/out/my-engine" >&2
