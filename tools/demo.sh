#!/usr/bin/env bash
# demo.sh STACKMILL FOLDER   Converts the bundled recording.
set -euo pipefail
stackmill=$1
folder=$2

mkdir -p "$folder"
"$stackmill" convert demo/recording -o "$folder/flamegraph.svg" -o "$folder/profile.pb.gz"
"$stackmill" summary demo/recording
echo "Open $folder/flamegraph.svg in a browser."
