#!/bin/bash
# Cross-builds for arm64 and tries the result under qemu-user. `./dev arm64` runs this on Debian.
# Arm64 packages are unpacked into a cache, not installed.
set -euo pipefail

source=$(dirname "$(realpath "$0")")/..
build=$source/build/arm64
cache=${XDG_CACHE_HOME:-$HOME/.cache}/stackmill/arm64
export ARM64_SYSROOT=$cache/sysroot
packages=(libc6-dev libarchive-dev libcairo2-dev libcmocka-dev libdeflate-dev libjansson-dev
    libpcre2-dev libprotobuf-c-dev libxml2-dev libxxhash-dev zlib1g-dev default-jre-headless
    libzstd-dev liblzma-dev libbz2-dev liblz4-dev libiberty-dev)

arm64_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$cache/apt" \
        -o Dir::State::status="$cache/apt/status" -o Dir::Cache="$cache/apt" "$@"
}

make_sysroot() {
    [[ $(cat "$cache/packages" 2>/dev/null) == "${packages[*]}" ]] && return
    mkdir -p "$cache"/apt/{lists,archives}/partial "$ARM64_SYSROOT"
    touch "$cache/apt/status"
    arm64_apt update
    arm64_apt install --yes --download-only --no-install-recommends "${packages[@]}"
    for package in "$cache"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$ARM64_SYSROOT"
    done
    # Absolute links would lead to the host's files.
    find "$ARM64_SYSROOT" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$ARM64_SYSROOT$(readlink "$link")" "$link"
    done
    echo "${packages[*]}" >"$cache/packages"
}

# Makes $1 a script that runs the arm64 program $2.
wrap() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/bash\nexec qemu-aarch64 -L %q %q "$@"\n' "$ARM64_SYSROOT" "$2" >"$1"
    chmod +x "$1"
}

# The tests see a JDK whose java is arm64's and whose javac is the host's.
try_agent() {
    local jre
    jre=$(realpath "$ARM64_SYSROOT/usr/lib/jvm/default-java")
    wrap "$build/jdk/bin/java" "$jre/bin/java"
    ln -sf "$(realpath "$(command -v javac)")" "$build/jdk/bin/javac"
    cp "$jre/release" "$build/jdk/"
    export STACKMILL_JNI_CC="aarch64-linux-gnu-gcc --sysroot=${ARM64_SYSROOT@Q}"
    JAVA_HOME=$build/jdk STACKMILL_BUILD=$build /usr/bin/python3 -m pytest "$source/tests/agent" \
        -k "known_split or stubs_and_prologues or deep_stacks or old_c_library or profilers_commands \
            or stripped_library or native_code_started or jvms_runtime or every_intrinsic \
            or who_asks or brief_native or (copied_whole and jdk17) \
            or (are_not_cut_short and not 100us)"
}

# The same log must give the same bytes as on the host.
try_converter() {
    local ending host=$source/build/release/bin/stackmill
    wrap "$build/stackmill" "$build/bin/stackmill"
    "$build/jdk/bin/java" "-agentpath:$build/lib/stackmill/libstackmill-agent.so=logPath=$build/p.hpl" \
        --list-modules >/dev/null
    for ending in collapsed json pb; do
        "$build/stackmill" convert "$build/p.hpl" -o "$build/arm64.$ending"
        "$host" convert "$build/p.hpl" -o "$build/host.$ending"
        cmp "$build/arm64.$ending" "$build/host.$ending"
    done
    echo "arm64: $(wc -l <"$build/arm64.collapsed") stacks converted as on the host"
}

make_sysroot
cmake -S "$source" -B "$build" -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake -DSTACKMILL_WERROR=ON
cmake --build "$build" --parallel "$(nproc)"
(cd "$build" && ctest --output-on-failure)
try_agent
try_converter
