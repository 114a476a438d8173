#!/usr/bin/env bash
# build.sh [CMAKE OPTION]...   Builds a tarball into build/tarball that needs only glibc 2.28.
# conda-forge's compiler builds against an old glibc, and its libraries go in lib/stackmill.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/packages.sh
source tools/packages.sh

install_tarball_libraries
libraries=$CACHE/tarball/libraries
PATH=$PATH:$libraries/bin
compiler=$libraries/bin/x86_64-conda-linux-gnu-gcc

# GNU libiconv is used, because a minimal system may lack glibc's modules for UTF-16.
PKG_CONFIG_LIBDIR=$libraries/lib/pkgconfig:$libraries/share/pkgconfig \
    cmake -S . -B build/tarball -G Ninja --log-level=NOTICE -DBUILD_TESTING=OFF \
    "-DCMAKE_C_COMPILER=$compiler" "-DCMAKE_PREFIX_PATH=$libraries" \
    "-DLIBIBERTY=$("$compiler" -print-file-name=libiberty.a)" \
    -DIconv_IS_BUILT_IN=OFF -DCMAKE_INSTALL_LIBDIR=lib "$@" >/dev/null
cmake --build build/tarball

name=$(build/tarball/bin/stackmill --version | tr ' ' -)-linux-x86_64
root=build/tarball/$name
rm -rf build/tarball/stackmill-*
cmake --install build/tarball --strip --prefix "$root" >/dev/null
if [ ! -f "$root/share/java/stackmill.jar" ]; then
    echo "tarball: the agent or the jar was not built; install a JDK" >&2
    exit 1
fi

# Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH, where a host may have other versions.
# shellcheck disable=SC2016
patchelf --force-rpath --set-rpath '$ORIGIN/../lib/stackmill' "$root/bin/stackmill"
# The compiler adds a path of this machine, which --remove-rpath alone would leave in the file.
patchelf --set-rpath / "$root/lib/stackmill/libstackmill-agent.so"
patchelf --remove-rpath "$root/lib/stackmill/libstackmill-agent.so"
/usr/bin/python3 tools/tarball/bundle.py "$root" "$CACHE/tarball/xml" "$libraries"
/usr/bin/python3 tools/tarball/check_glibc.py 2.28 "$root"

tar --create --gzip --file "$root.tar.gz" --directory build/tarball --sort=name \
    --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX "$name"
echo "tarball: wrote $root.tar.gz"
