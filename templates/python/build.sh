#!/bin/sh
# Builds my-engine.wasm.
set -eu
case $0 in */*) cd "${0%/*}" ;; esac

if ! cmp -s requirements.txt .venv/requirements.txt; then
    if ! python3 -m venv .venv; then
        echo "error: this needs Python 3.10 or later with venv;" \
            "on Debian, run \`apt-get install python3-venv\`" >&2
        exit 1
    fi
    .venv/bin/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
    cp requirements.txt .venv/
fi

componentize() { .venv/bin/componentize-py --quiet --wit-path wit/0.2.0 --world cep-engine "$@"; }

[ -d bindings ] || componentize bindings bindings
componentize componentize app --output my-engine.wasm
echo "wrote $PWD/my-engine.wasm" >&2
