#!/bin/sh
# Builds the program as the folder out/my-engine.
set -eu
case $0 in */*) cd "${0%/*}" ;; esac

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "error: this needs Python 3.11 or later; on Debian, run \`apt-get install python3-pip\`" >&2
    exit 1
fi

rm -rf out/my-engine
mkdir -p out/my-engine/cepbench_kit
if grep -q '^[^#]' requirements.txt; then
    python3 -m pip install --quiet --requirement requirements.txt --target out/my-engine >&2
fi
cp cepbench_kit/*.py out/my-engine/cepbench_kit
cp ./*.py engine.toml out/my-engine
echo "wrote $PWD/out/my-engine" >&2
