#!/usr/bin/env bash
# lint.sh check|format [FILE]...   Every file of the project, unless some are named.
set -euo pipefail
mode=$1
shift
if [ $# -gt 0 ]; then
    files=("$@")
else
    mapfile -t files < <(git ls-files --cached --others --exclude-standard)
fi
failed=0

# each PATTERN COMMAND...   Runs the command on the files whose names match, if any do.
each() {
    local pattern=$1 file chosen=()
    shift
    for file in "${files[@]}"; do
        if [[ $file =~ $pattern && -f $file ]]; then chosen+=("$file"); fi
    done
    [ ${#chosen[@]} -eq 0 ] || "$@" "${chosen[@]}" || failed=1
}

# What is written for musl does not compile against glibc's headers.
tidy() {
    printf '%s\n' "$@" | sed '\|^tools/musl/|d' |
        xargs -r -P "$(nproc)" -n 4 clang-tidy --quiet -p build/release 2> >(grep -v 'generated\.$' >&2)
}

# ESLint and TypeScript come from npm, at the versions in tools/package.json.
npm_tool() {
    local tool=tools/node_modules/.bin/$1
    shift
    [ -x "$tool" ] || npm install --prefix tools --silent --no-package-lock --no-audit --no-fund
    "$tool" "$@"
}

# The scripts share one scope in a page, so they are checked together.
check_types() {
    npm_tool tsc -p tools/tsconfig.json
}

FORMATTED='\.(c|h|proto|java|m?js)$'
if [ "$mode" = format ]; then
    each "$FORMATTED" clang-format -i
    each '\.py$' black --quiet
    exit $failed
fi
each "$FORMATTED" clang-format --dry-run --Werror
each '\.py$' black --quiet --check --diff
each '\.py$' flake8
each '(\.sh|^dev|^\.ci/run)$' shellcheck -x
each '\.m?js$' npm_tool eslint --config tools/eslint.config.mjs --max-warnings 0
each '\.js$' check_types
each '\.c$' tidy
[ $failed -eq 0 ] && echo "lint: clean"
