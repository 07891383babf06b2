// A process that has finished a deferred target region forks. The child and the
// parent must both be able to run more of them and exit normally. Meant for a
// device that is the host processor, since GPU drivers do not survive fork.
// REQUIRES: host-device
// RUN: %compile
// RUN: %run | FileCheck %s
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run | FileCheck %s
// CHECK: PASS
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int square(int x) {
#pragma omp target nowait map(tofrom : x)
  x *= x;
#pragma omp taskwait
  return x;
}

int main(void) {
  for (int i = 2; i < 6; i++) {
    if (square(i) != i * i) {
      puts("FAIL: wrong value in the parent");
      return 1;
    }
    int status = -1;
    pid_t pid = fork();
    if (pid == 0) {
      alarm(4);
      exit(square(9) != 81);
    }
    if (pid < 0 || waitpid(pid, &status, 0) != pid || status) {
      printf("FAIL: child wait status %#x\n", status);
      return 1;
    }
  }
  puts("PASS");
  return 0;
}
