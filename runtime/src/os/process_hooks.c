// Under dlmopen this library has a libc of its own. That copy knows nothing of the program's forks
// and threads, and numbers its thread keys from 0 although both copies share each thread's values.
#include "os/process_hooks.h"

#include "base/message.h"
#include "os/loaded_objects.h"

#include <assert.h>
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

// glibc's, and in none of its headers.
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *dso);
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *in_library);

#define FUNCTION_OF(libc, name) ((__typeof__(name) *)dlsym(libc, #name))

static pthread_key_t key;
static __typeof__(pthread_setspecific) *set_key = pthread_setspecific;

static void create_key(__typeof__(pthread_key_create) *create, pthread_key_t *created,
                       void (*destructor)(void *)) {
  if (create(created, destructor) != 0)
    message_fatal(NULL, "the process has used up its %d thread keys", PTHREAD_KEYS_MAX);
}

// `*passed` is free in this copy of libc but in use in the other. Keeps it taken here, with no
// destructor that could meet the other's values, and replaces it by the next free key.
static void pass_over(__typeof__(pthread_key_create) *create,
                      __typeof__(pthread_key_delete) *give_back, pthread_key_t *passed,
                      void (*destructor)(void *)) {
  give_back(*passed);
  create_key(create, passed, NULL);
  create_key(create, passed, destructor);
}

// Takes the lowest key that is free in both copies.
static void share_key_with(void *libc, void (*destructor)(void *)) {
  pthread_key_t theirs = 0;
  create_key(FUNCTION_OF(libc, pthread_key_create), &theirs, destructor);
  while (key != theirs) {
    if (key < theirs)
      pass_over(pthread_key_create, pthread_key_delete, &key, destructor);
    else
      pass_over(FUNCTION_OF(libc, pthread_key_create), FUNCTION_OF(libc, pthread_key_delete),
                &theirs, destructor);
  }
  set_key = FUNCTION_OF(libc, pthread_setspecific);
}

static void *do_nothing(void *argument) { return argument; }

// The loader allocates for every thread with the program's malloc, which takes no locks until its
// own copy of libc has made a thread.
static void tell_of_threads(void *libc) {
  pthread_t thread;
  if (FUNCTION_OF(libc, pthread_create)(&thread, NULL, do_nothing, NULL) == 0)
    FUNCTION_OF(libc, pthread_join)(thread, NULL);
}

void process_hooks_install(const struct process_hooks *hooks) {
  create_key(pthread_key_create, &key, hooks->on_thread_end);
  pthread_atfork(hooks->before_fork, hooks->after_fork_in_parent, hooks->after_fork_in_child);
  loaded_object first = loaded_objects_first();
  void *programs_libc = loaded_object_is_program(&first)
                            ? NULL
                            : dlmopen(LM_ID_BASE, LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  if (!programs_libc)
    return;
  share_key_with(programs_libc, hooks->on_thread_end);
  FUNCTION_OF(programs_libc, __register_atfork)(hooks->before_fork, hooks->after_fork_in_parent,
                                                hooks->after_fork_in_child, NULL);
  tell_of_threads(programs_libc);
}

void process_hooks_watch_thread(void *argument) {
  assert(argument);
  set_key(key, argument);
}

// The main thread's thread-local destructors run only in exit, and there they come first.
void process_hooks_watch_main_exit(void (*handler)(void *)) {
  if (gettid() == getpid())
    __cxa_thread_atexit_impl(handler, NULL, &key);
}
