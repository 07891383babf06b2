// No thread of the runtime runs its thread_local destructors once the program's static objects are
// going, and the exit waits for no thread that the process does not have.
// RUN: %compile %if clang %{ -fopenmp-version=60 %}
// RUN: %run return
// RUN: %run locked
// RUN: %run slow
// RUN: %run from-thread
// RUN: env TOMTE_STALL_TIMEOUT=100 %run locked
// RUN: %if !sanitizer %{ env OMP_TOOL_LIBRARIES=%lib/tools/libtomte-dump.so %run locked >/dev/null %}
// RUN: %if !sanitizer && !valgrind && !emulated %{ env TOMTE_STALL_TIMEOUT=100 %run children %}
// RUN: %if !sanitizer %{ env TOMTE_STALL_TIMEOUT=100 %run pthread_exit %}
// RUN: %if !sanitizer %{ env TOMTE_STALL_TIMEOUT=100 %run main-never-used-it %}
#include "team_sizes.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static std::mutex store_lock;
static std::atomic<bool> store_is_gone;
static bool exit_is_slow;

struct store {
  ~store() {
    store_is_gone = true;
    if (exit_is_slow)
      usleep(700000); // longer than idle workers are kept
  }
};

struct cache {
  int uses = 0;
  ~cache() {
    std::lock_guard<std::mutex> hold(store_lock);
    CHECK(!store_is_gone);
  }
};

static thread_local bool is_programs_thread;

static void use_cache() {
  if (!is_programs_thread) {
    thread_local cache own;
    own.uses++;
  }
}

// Workers, nested workers, a hidden helper and a free agent.
static void use_all_kinds_of_thread() {
  is_programs_thread = true;
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(3)
#pragma omp parallel num_threads(2)
  use_cache();
  auto body = (uintptr_t)use_cache; // gcc allows no thread_local where it can see one
#pragma omp target nowait
  ((void (*)())body)();
#ifdef __clang__
  int has_run = 0;
#pragma omp task threadset(omp_pool) shared(has_run)
  use_cache(), count_up(&has_run);
  AWAIT(&has_run, 1);
#endif
#pragma omp taskwait
}

static void check_that_child_exits(pid_t child) {
  if (child == 0) {
    alarm(30);
    exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv) {
  setenv("OMP_NUM_THREADS", "2", 1); // room for a free agent
  auto is = [argv](const char *mode) { return !strcmp(argv[1], mode); };
  if (is("main-never-used-it")) {
    std::thread(use_all_kinds_of_thread).detach();
    pthread_exit(nullptr);
  }
  if (is("from-thread")) {
    static store early;
    exit_is_slow = true;
    std::thread([] { use_all_kinds_of_thread(), exit(0); }).join();
  }
  use_all_kinds_of_thread();
  static store late;
  exit_is_slow = is("slow");
  if (is("locked"))
    store_lock.lock();
  if (is("pthread_exit"))
    pthread_exit(nullptr);
  if (is("children")) {
    // Neither runs fork handlers.
    check_that_child_exits(_Fork());
    check_that_child_exits(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  }
  exit(0);
}
