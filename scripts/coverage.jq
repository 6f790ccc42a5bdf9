# Line coverage from gcov's JSON. A kernel file is compiled many times, and a line counts as run if
# any of its compilations ran it. Files with no missed line are left out.
reduce (inputs.files[] | select(.file | startswith($root))) as $unit ({};
    .[$unit.file | ltrimstr($root) | ltrimstr("./")] |= reduce $unit.lines[] as $line (. // {};
        .[$line.line_number | tostring] |= (. or $line.count > 0)))
| (to_entries | sort_by(.key)[] | [.value | to_entries[] | select(.value | not) | .key] as $missed
    | select($missed != []) | "\(.key): \($missed | join(" "))"),
  ([.[][]] | "\(map(select(.)) | length) of \(length) lines ran")
