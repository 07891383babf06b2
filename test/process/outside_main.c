// The runtime works before main, after it, in a thread's destructors, and when main ends first.
// RUN: %compile
// RUN: %run | FileCheck %s
// RUN: %if !sanitizer %{ %run main-thread-ends | FileCheck %s %}
#include "working_team.h"

#include <pthread.h>

static void use_runtime(const char *when) {
  CHECK_TEAM_WORKS(3);
  puts(when);
}

// CHECK: constructor
// CHECK-NEXT: thread
// CHECK-NEXT: thread's destructor
// CHECK-NEXT: exit handler
// CHECK-NEXT: destructor
static void in_exit_handler(void) { use_runtime("exit handler"); }
static void in_thread_destructor(void *when) { use_runtime(when); }
__attribute__((destructor)) static void after_main(void) { use_runtime("destructor"); }
__attribute__((constructor(101))) static void before_main(void) {
  atexit(in_exit_handler);
  use_runtime("constructor");
}

// The key is newer than any of the runtime's, so its destructor runs after those.
static void *in_thread(void *last) {
  pthread_key_t key;
  use_runtime("thread");
  if (last) {
    use_runtime("thread's destructor");
    exit(0);
  }
  CHECK(!pthread_key_create(&key, in_thread_destructor));
  pthread_setspecific(key, "thread's destructor");
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, in_thread, argv[1]));
  if (argc > 1)
    pthread_exit(NULL);
  pthread_join(thread, NULL);
}
