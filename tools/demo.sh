#!/usr/bin/env bash
# demo.sh STACKMILL FOLDER   Records the program in demo/shop, and writes its report into FOLDER.
# Where that cannot be done, it reports on the bundled recording.
set -euo pipefail
stackmill=$1
folder=$2
demo=$(dirname "$0")/../demo
jar=$(dirname "$stackmill")/../share/java/stackmill.jar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

record() {
    command -v javac >/dev/null && command -v java >/dev/null || return 1
    echo "Recording demo/shop for 10 seconds..."
    javac -cp "$jar" -d "$work" "$demo"/shop/*.java &&
        "$stackmill" record -q -o "$work/run" --interval 4ms -- \
            java -Xmx160m -XX:+UseG1GC -cp "$work:$jar" shop.Shop &&
        [ -s "$work/run/profile.hpl" ]
}

run=$work/run
if ! record; then
    echo "No JVM could be recorded here, so this is the bundled recording of demo/shop."
    run=$demo/recording
fi
"$stackmill" report "$run" --title "Demo shop" --stall-after 2s -o "$folder"
"$stackmill" summary "$run" --stall-after 2s
echo
echo "Open $folder/index.html in a browser, and drag over its timeline."
echo "The flame graph alone is $folder/flamegraph.svg."
