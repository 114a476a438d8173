# The packages that ./dev needs, and how it installs them.
# shellcheck shell=bash disable=SC2034

BUILD_PACKAGES=(
    gcc libc6-dev cmake ninja-build pkg-config protobuf-c-compiler libprotobuf-c-dev libcairo2-dev
    libxml2-dev libarchive-dev zlib1g-dev libdeflate-dev libpcre2-dev libjansson-dev libxxhash-dev
    libzstd-dev liblzma-dev libbz2-dev liblz4-dev libiberty-dev libfontconfig-dev fonts-dejavu-core
    default-jdk-headless
)
TEST_PACKAGES=(
    libcmocka-dev python3-pytest python3-pytest-xdist python3-jsonschema xz-utils zstd lz4
    dpkg-dev file zsh groff-base strace procps
)
# Other people's programs that the tests compare with. A test that lacks one reports a skip.
ORACLE_PACKAGES=(
    libpapi-dev chromium chromium-driver chromium-sandbox firefox-esr python3-selenium
    golang-go poppler-utils libdevel-nytprof-perl parallel
)
LINT_PACKAGES=(git clang-format clang-tidy black flake8 shellcheck)
BENCH_PACKAGES=(python3 time libdevel-nytprof-perl)
ARM64_PACKAGES=(gcc-aarch64-linux-gnu qemu-user)
FUZZ_PACKAGES=(clang libclang-rt-dev llvm)
DEB_PACKAGES=(dpkg-dev file)
TARBALL_PACKAGES=(python3 poppler-utils xz-utils)

# For what does not come from apt.
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/stackmill

missing_packages() {
    local package
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            echo "$package"
    done
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "dev: this needs root, and there is no sudo: $*" >&2
        return 1
    fi
}

apt_install() {
    echo "dev: installing $*" >&2
    as_root apt-get -qq update &&
        as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install \
            -y --no-install-recommends "$@" >/dev/null
}

# On other systems the build says what it lacks.
install_packages() {
    command -v dpkg-query >/dev/null || return 0
    local missing
    mapfile -t missing < <(missing_packages "$@")
    [ ${#missing[@]} -eq 0 ] || apt_install "${missing[@]}"
}

# Ubuntu has Chromium only as a snap, so what a distribution lacks is passed over.
install_optional_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package available=()
    for package in $(missing_packages "$@"); do
        [ -n "$(apt-cache search --names-only '^gcc$')" ] || as_root apt-get -qq update || break
        if apt-cache show "$package" 2>/dev/null | grep '^Version:' | grep -qv snap; then
            available+=("$package")
        fi
    done
    [ ${#available[@]} -eq 0 ] || apt_install "${available[@]}" ||
        echo "dev: the tests that need those packages will be skipped" >&2
}

# conda_install FOLDER [OPTION]... PACKAGE...   Puts packages of conda-forge's into $CACHE/FOLDER.
conda_install() {
    local folder=$CACHE/$1
    shift
    if ! command -v micromamba >/dev/null; then
        echo "dev: ${folder#"$CACHE"/} comes from conda-forge, and there is no micromamba to get it" >&2
        return 1
    fi
    echo "dev: installing ${folder#"$CACHE"/}" >&2
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@"
}

# The programs that read our outputs in time order. Debian has none of them.
install_timeline_consumers() {
    { [ -d "$CACHE/otlp" ] || conda_install otlp opentelemetry-proto; } &&
        { [ -d "$CACHE/node24" ] || conda_install node24 'nodejs>=24'; } &&
        { [ -d "$CACHE/consumers/node_modules/speedscope" ] ||
            PATH=$CACHE/node24/bin:$PATH npm install --prefix "$CACHE/consumers" --silent --no-audit \
                --no-fund speedscope@1.25.0 @firefox-devtools/profiler-cli@0.10.0; } ||
        echo "dev: the tests that need speedscope, the Firefox Profiler or OTLP will be skipped" >&2
}

# Debian has Firefox, but not its driver.
install_geckodriver() {
    [ -d "$CACHE/geckodriver" ] || conda_install geckodriver --no-deps geckodriver ||
        echo "dev: the tests in Firefox will be skipped" >&2
}

# Debian has no actionlint.
add_actionlint_to_path() {
    PATH=$PATH:$CACHE/actionlint/bin
    command -v actionlint >/dev/null || conda_install actionlint --no-deps actionlint ||
        echo "dev: the test that needs actionlint will be skipped" >&2
}

# The tarball's compiler, C library and other libraries. This libarchive lacks LZO, which is under
# the GPL. The libxml2 that is shipped lacks ICU, which takes 35 MB; it comes without headers.
install_tarball_libraries() {
    local xml='libxml2-16=2.15.4=hbdfff7e*' packages=(
        gcc_impl_linux-64=14 sysroot_linux-64=2.28 patchelf cairo=1.18 freetype expat xorg-xorgproto
        'libarchive=*=lgpl*' libxml2-devel=2.15.4 zlib libdeflate zstd liblzma-devel bzip2 lz4-c
        pcre2 jansson xxhash protobuf-c
    )
    [ "$(cat "$CACHE/tarball/packages" 2>/dev/null)" != "$xml ${packages[*]}" ] || return 0
    conda_install tarball/libraries "${packages[@]}"
    conda_install tarball/xml --no-deps "$xml"
    # conda-forge lacks libiberty's headers.
    ln -s /usr/include/libiberty "$CACHE/tarball/libraries/include/"
    echo "$xml ${packages[*]}" >"$CACHE/tarball/packages"
}
