# shellcheck shell=bash
# Installs what the checks need. Sourced from the repository's root.

source adapters/toolchain.sh

# Puts ruff and mypy on PATH.
need_python_tools() {
    local tools=$PWD/target/python-tools pins=(ruff==0.17.8 mypy==2.5.0)
    if [[ $(cat "$tools/pins" 2> /dev/null) != "${pins[*]}" ]]; then
        python3 -c 'import ensurepip' 2> /dev/null || need_packages python3-venv
        python3 -m venv "$tools"
        "$tools/bin/pip" install --quiet --disable-pip-version-check "${pins[@]}"
        echo "${pins[*]}" > "$tools/pins"
    fi
    PATH=$tools/bin:$PATH
}
