#include "os/futex.h"

#include "os/clock.h"
#include "os/keep_errno.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline) {
  KEEP_ERRNO;
  struct timespec until = clock_timespec(deadline);
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
          deadline == NO_DEADLINE ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(_Atomic uint32_t *word, int thread_count) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, thread_count);
}
