// Warns, as a process ends, if an OpenMP runtime other than Tomte has run a team in it.
//
// `tomte run` preloads this into programs that load their libraries later, as Python does. Those
// bring other runtimes along, which stay idle unless a library gets past Tomte by RTLD_DEEPBIND or
// dlsym. That also gets past any interposed function, so the evidence is the threads: a runtime
// starts none before its first team, and then keeps them.
#include "os/loaded_objects.h"
#include "support/basics.h"

#include <dirent.h>
#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// No interface gives a thread's start routine. glibc keeps it in its record of the thread, within
// this many words after the list of robust mutexes, whose address the kernel knows.
enum { WORDS_SEARCHED = 128 };

static bool is_code_of(const loaded_object *object, uintptr_t address) {
  for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
       part++)
    if (part->p_type == PT_LOAD && part->p_flags & PF_X &&
        address - object->dlpi_addr - part->p_vaddr < part->p_memsz)
      return true;
  return false;
}

static bool has_started(const loaded_object *runtime, pid_t thread) {
  uintptr_t words[WORDS_SEARCHED];
  struct iovec from = {NULL, sizeof words};
  size_t list_size = 0;
  // The kernel copies, since the thread may end and take its record away.
  if (syscall(SYS_get_robust_list, thread, &from.iov_base, &list_size) != 0 ||
      process_vm_readv(getpid(), &(struct iovec){words, sizeof words}, 1, &from, 1, 0) !=
          sizeof words)
    return false;
  for (size_t index = 0; index < COUNT_OF(words); index++)
    if (is_code_of(runtime, words[index]))
      return true;
  return false;
}

static bool has_workers(const loaded_object *runtime) {
  DIR *threads = opendir("/proc/self/task");
  if (!threads)
    return false;
  bool found = false;
  for (const struct dirent *entry; !found && (entry = readdir(threads));) {
    pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
    found = thread > 0 && thread != getpid() && has_started(runtime, thread);
  }
  closedir(threads);
  return found;
}

static bool warn_if_it_has_run(const loaded_object *object, UNUSED void *argument) {
  bool is_runtime = loaded_object_symbol(object, "GOMP_parallel") ||
                    loaded_object_symbol(object, "__kmpc_fork_call");
  if (is_runtime && !loaded_object_symbol(object, "tomte_last_error") &&
      !loaded_object_is_program(object) && has_workers(object))
    say("warning: %s ran parallel regions on %s, not on Tomte; a library chose that runtime with "
        "RTLD_DEEPBIND or dlsym",
        program_invocation_short_name, object->dlpi_name);
  return false;
}

// A preloaded library's destructor runs before that of libomp, which ends its threads.
__attribute__((destructor)) static void on_process_exit(void) {
  loaded_objects_visit(warn_if_it_has_run, NULL);
}
