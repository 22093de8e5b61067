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

# Installs an engine as a user would, in a folder that goes with the script, and runs its tests.
test_installed_program() {
    CEPBENCH=$(realpath "${CEPBENCH:-target/release/cepbench}")
    CEPBENCH_DATA=$(mktemp -d)
    export CEPBENCH CEPBENCH_DATA
    trap 'rm -rf "$CEPBENCH_DATA"' EXIT
    "$CEPBENCH" install "$1"
    # These tests judge answers, so a JVM gets no warm-up, and only its quick compiler.
    sed -i 's/"java",/& "-Dcepbench.warm.up.ms=0", "-XX:TieredStopAtLevel=1",/' "$CEPBENCH_DATA/engines/$1/engine.toml"
    python3 -B -m unittest discover --verbose --start-directory adapters/tests --pattern "test_${1//-/_}.py"
}
