#!/bin/sh
# Builds my-engine.wasm.
set -eu
case $0 in */*) cd "${0%/*}" ;; esac

target=wasm32-unknown-unknown
version=1.96.0
spare=${XDG_CACHE_HOME:-$HOME/.cache}/cepbench/rust-$version

has() { command -v "$1" >/dev/null; }
has_target() { has "$1" && [ -d "$("$1" --print=target-libdir --target=$target)" ]; }

if ! has_target rustc && ! has_target "$spare/bin/rustc"; then
    if has rustup && rustup target add $target; then
        :
    elif has micromamba; then
        echo "Installing Rust $version in $spare" >&2
        micromamba create --yes --quiet --channel conda-forge --prefix "$spare" \
            rust=$version rust-std-$target=$version >&2
    else
        echo "error: this needs Rust with the target $target; install rustup," \
            "and run \`rustup target add $target\`" >&2
        exit 1
    fi
fi
has_target rustc || PATH=$spare/bin:$PATH

# Panic messages hold the paths of source files. A result set holds the engine, so those paths
# must not tell where you work. Cargo separates the flags in this variable with the character 037.
CARGO_ENCODED_RUSTFLAGS=$(printf '%s\037' \
    "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo" \
    "--remap-path-prefix=$(rustc --print=sysroot)=rust" \
    "--remap-path-prefix=$(pwd -P)=." \
    -Clinker=wasm-component-ld -Clinker-flavor=wasm-ld)-Ctarget-feature=+simd128
export CARGO_ENCODED_RUSTFLAGS

# The linker comes with the compiler, and wraps the linked module as a component.
cargo build --release --target $target --target-dir target
cp target/$target/release/engine.wasm my-engine.wasm
echo "wrote $PWD/my-engine.wasm" >&2
