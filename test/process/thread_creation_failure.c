// When a resource limit stops threads from being made, the team is smaller, with one warning.
// qemu ignores limits on the address space.
// UNSUPPORTED: sanitizer, emulated
// RUN: %compile
// RUN: env OMP_STACKSIZE=16M %run space 2>&1 | FileCheck %s
// RUN: %run count 2>&1 | FileCheck %s
// RUN: env OMP_STACKSIZE=16M %run ample 2>&1 | count 0

// CHECK: warning{{.*}}thread
// CHECK-NOT: warning
#include "process_status.h"
#include "working_team.h"

#include <sys/resource.h>
#include <unistd.h>

static void set_limit(int resource, rlim_t value) {
  struct rlimit limit;
  CHECK(!getrlimit(resource, &limit));
  limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
  CHECK(!setrlimit(resource, &limit));
}

int main(int argc, char **argv) {
  enum { ASKED = 24, NOBODY = 65534 };
  CHECK_EQUAL(argc, 2);
  char mode = argv[1][0];
  if (mode == 'c') {
    // The superuser is exempt from this limit.
    CHECK(getuid() != 0 || !setuid(NOBODY));
    set_limit(RLIMIT_NPROC, 1);
  } else {
    set_limit(RLIMIT_AS, address_space() + ((mode == 's' ? 100L : 4000L) << 20));
  }
  for (int round = 0; round < 3; round++)
    CHECK_EQUAL(size_of_working_team(ASKED) == ASKED, mode == 'a');
}
