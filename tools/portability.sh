#!/usr/bin/env bash
# portability.sh [CMAKE OPTION]...   Compiles every source file with clang and against musl. Then
# builds the converter against POSIX alone and tests it on musl. It needs a finished build/release.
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

# Neither Debian nor conda-forge has libraries built for musl, so musl loads the tarball's. The
# converter sees no extension of the C library, and takes the paths meant for systems other than Linux.
build_for_musl() {
    local libraries=$CACHE/tarball/libraries
    local posix="-U_GNU_SOURCE -U__linux__ -D_XOPEN_SOURCE=700 -include $PWD/tools/musl/newer_standards.h"
    # In place of GNU libiconv's header, which lies among the libraries'.
    local own_iconv="-D_LIBICONV_H -include /usr/include/x86_64-linux-musl/iconv.h"
    local search="-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,$CACHE/tarball/xml/lib"
    install_tarball_libraries
    mkdir -p build/musl
    # Some libraries ask for glibc's loader by name, so these functions take that name.
    local functions=$PWD/build/musl/ld-linux-x86-64.so.2
    musl-gcc -D_GNU_SOURCE -fno-builtin -shared -fPIC tools/musl/glibc_functions.c -o "$functions"
    PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig:$libraries/share/pkgconfig \
        cmake -S . -B build/musl -G Ninja --log-level=NOTICE -DCMAKE_C_COMPILER=musl-gcc \
        -DSTACKMILL_RECORDING=OFF -DBUILD_TESTING=OFF -DSTACKMILL_WERROR=ON \
        "-DCMAKE_PREFIX_PATH=$libraries" "-DLIBIBERTY=$(gcc -print-file-name=libiberty.a)" \
        "-DCMAKE_C_FLAGS=$posix $own_iconv" \
        "-DCMAKE_EXE_LINKER_FLAGS=$search,-rpath,$PWD/build/musl $functions" "$@" >/dev/null
    cmake --build build/musl
    readelf --program-headers build/musl/bin/stackmill | grep ld-musl
}

compile_with clang
compile_with musl-gcc
build_for_musl "$@"
STACKMILL_BUILD=build/musl /usr/bin/python3 -m pytest -q -m "not release_only" \
    tests/{model,analysis,readers,writers}
/usr/bin/python3 tools/compare_builds.py build/{release,musl}/bin/stackmill tests/data
