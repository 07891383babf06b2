#include "os/thread_storage.h"

#include "os/loaded_objects.h"

struct thread_storage thread_storage_of(const void *code) {
  loaded_object module;
  if (loaded_objects_find(code, &module) && module.dlpi_tls_data)
    for (int i = 0; i < module.dlpi_phnum; i++)
      if (module.dlpi_phdr[i].p_type == PT_TLS)
        return (struct thread_storage){module.dlpi_tls_data, module.dlpi_phdr[i].p_memsz};
  return (struct thread_storage){0};
}

#ifdef __x86_64__
enum { TABLE_WORD = 1 };
#else
enum { TABLE_WORD = 0 };
#endif

// The thread's control block points at the table's second entry, and an entry is two words.
const void *thread_storage_table(void) {
  return (void **)((void **)__builtin_thread_pointer())[TABLE_WORD] - 2;
}
