// Makes each allocation and thread creation of Tomte's libraries fail in turn, in a process of its
// own. Every such run must end with the right result, or with status 1 and one error message.
#ifndef TOMTE_TEST_FAULT_INJECTION_H
#define TOMTE_TEST_FAULT_INJECTION_H

#include "check.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator.
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
// NOLINTEND(bugprone-reserved-identifier)

static struct {
  uintptr_t begin, end;
} library_code[8];
static int library_code_count;
// Shared with the children. The call that takes it from 1 to 0 fails.
static long *calls_until_fault;
static bool only_threads_fail; // then all later ones fail too

static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
  for (int i = 0; strstr(library->dlpi_name, "/libomp") && i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
      library_code[library_code_count].begin = library->dlpi_addr + segment->p_vaddr;
      library_code[library_code_count++].end =
          library->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
  }
  return 0;
}

static bool fails(const void *caller, bool is_thread) {
  for (int i = 0; calls_until_fault && (is_thread || !only_threads_fail) && i < library_code_count;
       i++) {
    if ((uintptr_t)caller >= library_code[i].begin && (uintptr_t)caller < library_code[i].end) {
      long left = __atomic_sub_fetch(calls_until_fault, 1, __ATOMIC_RELAXED);
      return left == 0 || (left < 0 && only_threads_fail);
    }
  }
  return false;
}

// Not inlined, or the return address would be that of the test's own caller.
#define INTERPOSED __attribute__((noinline))
#define OR_FAIL(allocation)                                                                        \
  (fails(__builtin_return_address(0), false) ? errno = ENOMEM, NULL : (allocation))

INTERPOSED void *malloc(size_t size) { return OR_FAIL(__libc_malloc(size)); }
INTERPOSED void *calloc(size_t count, size_t size) { return OR_FAIL(__libc_calloc(count, size)); }
INTERPOSED void *realloc(void *old, size_t size) { return OR_FAIL(__libc_realloc(old, size)); }
INTERPOSED void *aligned_alloc(size_t alignment, size_t size) {
  return OR_FAIL(__libc_memalign(alignment, size));
}

INTERPOSED int posix_memalign(void **memory, size_t alignment, size_t size) {
  *memory = OR_FAIL(__libc_memalign(alignment, size));
  return *memory ? 0 : ENOMEM;
}

INTERPOSED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*start)(void *), void *argument) {
  if (fails(__builtin_return_address(0), true))
    return EAGAIN;
  return ((__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes,
                                                                            start, argument);
}

// Returns whether the run got as far as the fault.
static bool run_with_fault(void (*program)(void), long number) {
  int messages = memfd_create("messages", 0), status = 0;
  *calls_until_fault = number;
  pid_t child = fork();
  CHECK(messages >= 0 && child >= 0);
  if (child == 0) {
    dup2(messages, STDERR_FILENO);
    alarm(60);
    program();
    exit(0);
  }
  CHECK(waitpid(child, &status, 0) == child);
  char text[8192] = "";
  CHECK(pread(messages, text, sizeof text - 1, 0) >= 0 && !close(messages));

  const char *error = strstr(text, "tomte: error: ");
  bool is_clean = WIFEXITED(status) && WEXITSTATUS(status) == (error != NULL);
  // Tomte goes on with fewer threads, but the late device cannot do without its own.
  if (error)
    is_clean &= (strstr(error, "late device") || (!only_threads_fail && strstr(error, "memory"))) &&
                !strstr(error + 1, "tomte: error: ");
  if (!is_clean)
    fprintf(stderr, "fault %ld gave the wait status %#x and:\n%s", number, status, text);
  CHECK(is_clean);
  return *calls_until_fault <= 0;
}

// Must come before the process uses OpenMP.
static void inject_faults(void (*program)(void)) {
  dl_iterate_phdr(note_library, NULL);
  calls_until_fault =
      mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(calls_until_fault != MAP_FAILED);
  for (int threads = 0; threads < 2; threads++) {
    only_threads_fail = threads;
    long number = 1;
    while (run_with_fault(program, number))
      number++;
    printf("%ld faults\n", number - 1);
    CHECK(!fflush(stdout) && number > 2);
  }
  calls_until_fault = NULL;
}

#endif
