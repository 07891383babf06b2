// A blocking region's upload, kernel and download follow each other, so the profile's times for
// them fit into the region's. Large copies go through a queue of their own, and are timed apart.
// UNSUPPORTED: sanitizer, amdgcn, late-device, !clang-22
// RUN: %compile -g
// RUN: for kib in 1000 1030 8192; do \
// RUN:   env PATH=%build/bin:$PATH tomte profile --json -o profile.json %run $kib && \
// RUN:   python3 -c 'import json; rows = json.load(open("profile.json"))["processes"][0]["rows"]; \
// RUN:     times = {row["construct"]: row["time_ns"] for row in rows if row["place"].endswith(":21")}; \
// RUN:     assert times["copy to device"] + times["kernel"] + times["copy to host"] <= times["target"], times' \
// RUN:   || exit; done
#include "check.h"

#include <omp.h>

int main(int argc, char **argv) {
  size_t size = strtoul(argv[argc - 1], NULL, 10) * 1024;
  unsigned char *bytes = calloc(size, 1);
#pragma omp target // starts the device, which would otherwise count towards the next region
  {
  }
#pragma omp target map(tofrom : bytes[ : size])
  {
    for (double start = omp_get_wtime(); omp_get_wtime() - start < 0.2;)
      ;
    bytes[size - 1] = 1;
  }
  CHECK_EQUAL(bytes[size - 1], 1);
  free(bytes);
}
