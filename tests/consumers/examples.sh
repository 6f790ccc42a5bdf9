#!/usr/bin/env bash
# For the scripts here: a folder outside the checkout, and the manual's examples.
repository=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# usage: example PAGE LANGUAGE
example() { sed -n "/^\`\`\`$2\$/,/^\`\`\`\$/ { /^\`\`\`\$/ q; /^\`\`\`/ !p }" "$repository/$1"; }

# usage: prints SOURCE NAME COMMAND...
# The command must print what a comment in the source says that it "prints".
prints() {
    local expected output
    expected=$(sed -En 's,.*(/\*|//|#) prints (.*[^ */])( \*/)?$,\2,p' "$1")
    output=$("${@:3}")
    echo "$2: $output"
    [[ -n $expected && $output == "$expected" ]]
}
