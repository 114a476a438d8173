#!/bin/bash
# Gets whichever of JDK 8, 11, 17, 21 and 25 is missing, and runs the agent's tests on all five.
# Usage: jdks.sh BUILD_FOLDER [PYTEST_ARGUMENT]...
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:?usage: jdks.sh BUILD_FOLDER [PYTEST_ARGUMENT]...}")
shift
cache=${XDG_CACHE_HOME:-$HOME/.cache}/stackmill/jdks

is_found() {
    (cd "$here" && /usr/bin/python3 -c 'import jvms; print(*jvms.find_jdks())') | grep -w "jdk$1" >/dev/null
}

for version in 8 11 17 21 25; do
    is_found "$version" && continue
    if ! command -v micromamba >/dev/null; then
        echo "JDK $version is missing. Install micromamba, which fetches it from conda-forge," \
            "or unpack a JDK as $cache/$version." >&2
        exit 2
    fi
    # The dependencies are fonts and X11, which no test needs.
    micromamba create --yes --quiet --prefix "$cache/$version" --override-channels \
        --channel conda-forge --no-deps "openjdk=$version"
    is_found "$version" || { echo "$cache/$version holds no usable JDK." >&2 && exit 2; }
done

STACKMILL_ALL_JDKS=1 STACKMILL_BUILD=$build exec /usr/bin/python3 -m pytest "$here" "$@"
