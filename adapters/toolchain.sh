# shellcheck shell=bash
# Finds or installs the compilers that the adapters need.
# Sourced by `build`, `lint` and .ci/tools.sh.

rust_version=1.96.0

fail() {
    echo "error: $*" >&2
    exit 2
}

# Fails unless a command is on PATH. The other arguments are the Debian packages that give it.
need_command() {
    command -v "$1" >/dev/null ||
        fail "this needs \`$1\`; on Debian or Ubuntu, run \`sudo apt-get install ${*:2}\`"
}

need_jdk() {
    need_command java default-jdk-headless
    need_command javac default-jdk-headless
    javac --release 17 -version >/dev/null 2>&1 || fail "this needs a JDK of version 17 or later"
}

# Installs those of the named Debian packages that are missing. `cepbench install` changes nothing
# outside the user's own folders, so under that it only names them.
need_packages() {
    command -v dpkg-query >/dev/null || fail "this needs Debian or Ubuntu, with $*"
    local package missing=() apt=(apt-get -qq -o DPkg::Lock::Timeout=600)
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    [[ -z ${CEPBENCH_INSTALLING-} ]] ||
        fail "this needs some packages; run \`sudo apt-get install ${missing[*]}\`"
    echo "Installing ${missing[*]}" >&2
    apt=(env DEBIAN_FRONTEND=noninteractive "${apt[@]}")
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${missing[@]}"; } >&2 ||
        fail "cannot install ${missing[*]}; install them, and run this again"
}

has_rust_sources() {
    [[ -x $1/bin/cargo && -d $1/lib/rustlib/src/rust/library ]]
}

# Sets `rust` to a toolchain with the standard library's sources: rustup's, or else conda-forge's.
need_rust() {
    rust=$(rustup run $rust_version rustc --print=sysroot 2>/dev/null) || true
    has_rust_sources "$rust" && return
    rust=${XDG_CACHE_HOME:-$HOME/.cache}/cepbench/rust-$rust_version-src
    has_rust_sources "$rust" && return
    command -v micromamba >/dev/null ||
        fail "run \`rustup toolchain install $rust_version -c rust-src\`, or install micromamba"
    echo "Installing Rust $rust_version in $rust" >&2
    micromamba create --yes --quiet --channel conda-forge --prefix "$rust" \
        rust=$rust_version rust-src=$rust_version >&2
}

# Makes target/crates/$1 a crate that Cargo can build, with its own copy of the SDK. The program embeds
# the adapters, and `cargo package` would leave out a folder that held a Cargo.toml.
stage_crate() {
    local crate=target/crates/$1
    local sdk=$crate/vendor/cepbench-sdk
    rm -rf "$crate"
    mkdir -p "$sdk" "$crate/wit"
    cp -pR "$1"/. "$crate"
    cp -pR ../engines/sdk/. "$sdk"
    cp -pR ../wit/0.2.0 "$crate/wit"
    cp -p ../templates/rust/vendor/cepbench-sdk/Cargo.toml.in "$sdk/Cargo.toml"
    mv "$crate/Cargo.toml.in" "$crate/Cargo.toml"
}

# Puts SQLite's amalgamation in target/sqlite.
need_sqlite_sources() {
    local manifest=target/crates/sqlite/amalgamation/Cargo.toml crate
    command -v cargo >/dev/null || fail "this needs Rust; install rustup, and run \`rustup default stable\`"
    stage_crate sqlite/amalgamation
    mkdir -p target/sqlite
    crate=$(cargo metadata --quiet --locked --format-version=1 --manifest-path $manifest |
        grep -o '"manifest_path":"[^"]*/libsqlite3-sys-[^"]*"' | cut -d'"' -f4)
    cp -p "$(dirname "$crate")"/sqlite3/sqlite3.[ch] target/sqlite
}
