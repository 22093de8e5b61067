#!/bin/sh
# Builds my-engine.wasm.
set -eu
case $0 in */*) cd "${0%/*}" ;; esac

fail() {
    echo "error: $1; unpack wasi-sdk and set WASI_SDK_PATH to its folder, or $2" >&2
    exit 1
}
debian="on Debian run \`apt-get install clang-19 wasi-libc libclang-rt-19-dev-wasm32\`"

[ -z "${WASI_SDK_PATH:-}" ] || PATH=$WASI_SDK_PATH/bin:$PATH CLANG=${CLANG:-clang}
clang=$(command -v "${CLANG:-clang-19}" || command -v "${CLANG:-clang}") ||
    fail "this needs ${CLANG:-clang}" "$debian"
echo '#include <wasi/api.h>' | "$clang" @compile_flags.txt -fsyntax-only -x c - ||
    fail "$clang cannot compile for WASI" "$debian"

# The linker wraps the module as a component. Every Rust toolchain has it too, and the wasm-ld that it calls.
if command -v rustc >/dev/null; then
    rust_tools=$(rustc --print=target-libdir)/../bin
    PATH=$PATH:$rust_tools:$rust_tools/gcc-ld
fi
linker=$(command -v wasm-component-ld) || fail "this needs wasm-component-ld" "install Rust"

"$clang" @compile_flags.txt src/*.c -o my-engine.wasm -mexec-model=reactor -fuse-ld="$linker" \
    -ffile-prefix-map="$PWD"=. \
    -Wl,--component-type,wit/0.2.0,--stack-first,-z,stack-size=1048576,--strip-debug
echo "wrote $PWD/my-engine.wasm" >&2
