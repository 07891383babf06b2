#!/bin/bash
# Prints "FUNCTION code=N registers=N stack=N shared=N" for each kernel of a program that was linked
# with --save-temps. The figures include the functions that the kernel calls. They are the
# report of the tool that made the image, or the AMD code object's metadata. Sizes are in bytes.
set -euo pipefail
image=$(echo "$1".*.img)

assemble_again() {
  local arch=${image%.img}
  if grep -qaw nvlink "$image"; then
    ptxas -c -arch "${arch##*.}" "$1".*.s -o "$1.assembled.cubin"
    nvlink -v -arch "${arch##*.}" "$1.assembled.cubin" -o "$1.relinked"
  else
    ptxas -v -arch "${arch##*.}" "$1".*.s -o "$1.assembled.cubin"
  fi
}

nvptx() {
  assemble_again "$1" 2>&1 | awk '
    /Function properties/ { name = $NF; gsub(/[\047:]/, "", name) }
    tolower($4) == "used" && name ~ /^__omp_offloading/ {
      print name, "registers=" $5, "stack=" number("(bytes cumulative )?stack"),
        "shared=" number("bytes smem") }
    function number(unit) { return match($0, "[0-9]+ " unit) ? substr($0, RSTART) + 0 : 0 }'
}

amdgcn() {
  llvm-readelf -n "$image" | awk '
    $1 == ".group_segment_fixed_size:" { shared = $2 }
    $1 == ".name:" && $2 ~ /^__omp_offloading/ { name = $2 }
    $1 == ".private_segment_fixed_size:" { stack = $2 }
    $1 == ".vgpr_count:" { print name, "registers=" $2, "stack=" stack, "shared=" shared }'
}

if [[ $image == *nvptx* ]]; then nvptx "$1"; else amdgcn; fi | while read -r name resources; do
  code=$(llvm-readelf -sW "$image" | awk -v name="$name" '$NF == name { size = $3 } END { print size }')
  echo "$name code=$code $resources"
done | sed -E 's/^__omp_offloading_[0-9a-f]+_[0-9a-f]+_//; s/_l[0-9]+ / /' | sort
