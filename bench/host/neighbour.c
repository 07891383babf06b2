#include "neighbour.h"

#include "bench.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void keep_to_cpu(int cpu) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  CHECK(!sched_setaffinity(0, sizeof one, &one));
}

double beside_busy_process(double (*measure)(void)) {
  pid_t neighbour = fork();
  CHECK(neighbour >= 0);
  if (neighbour == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    keep_to_cpu(sched_getcpu());
    compute_for(60);
    _exit(0);
  }
  double seconds = measure();
  kill(neighbour, SIGKILL);
  waitpid(neighbour, NULL, 0);
  return seconds;
}
