// The runtime starts no thread before it needs one, and works where no file may grow or be opened.
// qemu needs files of its own.
// UNSUPPORTED: sanitizer, emulated
// NO-VALGRIND: valgrind needs files of its own
// RUN: %compile
// RUN: %run 2>&1 | count 0
#include "child.h"
#include "process_status.h"
#include "working_team.h"

#include <glob.h>
#include <sys/resource.h>

static int resource;

static void work_without_resource(void) {
  CHECK(!setrlimit(resource, &(struct rlimit){0, 0}));
  CHECK_TEAM_WORKS(2);
}

static int lowest_free_descriptor(void) {
  int descriptor = dup(STDERR_FILENO);
  close(descriptor);
  return descriptor;
}

int main(void) {
  resource = RLIMIT_FSIZE;
  CHECK_EQUAL(status_of_child(work_without_resource), 0);
  resource = RLIMIT_NOFILE;
  CHECK_EQUAL(status_of_child(work_without_resource), 0);

  int free_before = lowest_free_descriptor();
  CHECK(omp_get_max_threads() > 0);
  CHECK_TEAM_WORKS(1);
  CHECK_EQUAL(thread_count(), 1);
  CHECK_TEAM_WORKS(2);
  CHECK_EQUAL(lowest_free_descriptor(), free_before);

  char named_after_us[64];
  glob_t found;
  snprintf(named_after_us, sizeof named_after_us, "/dev/shm/*_%d_*", getpid());
  CHECK_EQUAL(glob(named_after_us, 0, NULL, &found), GLOB_NOMATCH);
}
