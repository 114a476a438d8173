#!/bin/bash
# Gets whichever of JDK 8, 11, 17, 21 and 25 is missing, and runs the agent's tests on all five.
# Usage: jdks.sh BUILD_FOLDER [PYTEST_ARGUMENT]...
set -euo pipefail

here=$(dirname "$(realpath "$0")")
build=$(realpath "${1:?usage: jdks.sh BUILD_FOLDER [PYTEST_ARGUMENT]...}")
shift
# shellcheck source=tools/packages.sh
source "$here/../../tools/packages.sh"

is_found() {
    (cd "$here" && /usr/bin/python3 -c 'import jvms; print(*jvms.find_jdks())') | grep -w "jdk$1" >/dev/null
}

for version in 8 11 17 21 25; do
    is_found "$version" && continue
    # The dependencies are fonts and X11, which no test needs.
    if ! conda_install "jdks/$version" --no-deps "openjdk=$version" || ! is_found "$version"; then
        echo "JDK $version is missing. One that is unpacked as $CACHE/jdks/$version will do." >&2
        exit 2
    fi
done

STACKMILL_ALL_JDKS=1 STACKMILL_BUILD=$build exec /usr/bin/python3 -m pytest "$here" "$here/../jvm" "$@"
