#!/usr/bin/env bash
# Compiles every source file with clang and against musl, and builds and tests with cairo 1.18.
# It needs a finished build/release, and micromamba to get that cairo from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

# Debian's libraries are built for glibc, so musl can use only their headers.
compile_with() {
    /usr/bin/python3 - "$1" <<'PYTHON'
import json, shlex, subprocess, sys, sysconfig

headers = ["/usr/include", "/usr/include/" + sysconfig.get_config_var("MULTIARCH")]
entries = json.load(open("build/release/compile_commands.json"))
sources = [entry for entry in entries if "/tests/" not in entry["file"]]
for entry in sources:
    flags = shlex.split(entry["command"])[1:] + [f"-idirafter{folder}" for folder in headers]
    subprocess.run([sys.argv[1], *flags, "-Werror", "-fsyntax-only"], cwd=entry["directory"], check=True)
print(f"{sys.argv[1]}: {len(sources)} files compile")
PYTHON
}

test_with_newer_cairo() {
    local prefix=$CACHE/cairo
    [ -d "$prefix" ] || conda_install cairo 'cairo=1.18'
    # Only cairo itself comes from there; its own dependencies are found beside it.
    mkdir -p "$prefix/only"
    printf 'Name: cairo\nDescription: cairo\nVersion: 1.18\nCflags: -I%s\nLibs: %s\n' \
        "$prefix/include/cairo" "-L$prefix/lib -lcairo" >"$prefix/only/cairo.pc"
    PKG_CONFIG_PATH=$prefix/only cmake -S . -B build/cairo -G Ninja -DBUILD_TESTING=OFF \
        -DSTACKMILL_WERROR=ON "$@" >/dev/null
    cmake --build build/cairo --target stackmill
    ldd build/cairo/bin/stackmill | grep "$prefix/lib/libcairo"
    STACKMILL_BUILD=build/cairo /usr/bin/python3 -m pytest -q tests/writers/test_flame*.py \
        tests/writers/test_report*.py
}

compile_with clang
compile_with musl-gcc
test_with_newer_cairo "$@"
