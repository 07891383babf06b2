#!/bin/bash
# Prints "FUNCTION code=N registers=N stack=N shared=N" for each kernel of a program that was linked
# with --save-temps. The figures include the functions that the kernel calls. They are the
# report of ptxas on the whole program, or the AMD code object's metadata. Sizes are in bytes.
set -euo pipefail
image=$(echo "$1".*.img)

nvptx() {
  local arch=${image%.img}
  ptxas -v -arch "${arch##*.}" "$1".*.s -o "$1.assembled.cubin" 2>&1 | awk '
    /Function properties/ { name = $NF }
    $4 == "Used" && name ~ /^__omp_offloading/ {
      print name, "registers=" $5, "stack=" bytes("cumulative stack"), "shared=" bytes("smem") }
    function bytes(kind) { return match($0, "[0-9]+ bytes " kind) ? substr($0, RSTART) + 0 : 0 }'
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
