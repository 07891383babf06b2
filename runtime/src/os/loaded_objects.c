#include "os/loaded_objects.h"

#include "base/compiler.h"

#include <gnu/lib-names.h>
#include <pthread.h>
#include <string.h>

// Visitors are its readers, and a forking thread is its writer.
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
// A signal handler or another library's fork handler may visit on a thread that has the lock.
static FAST_THREAD_LOCAL volatile int holds;

struct visitor {
  bool (*visit)(const loaded_object *object, void *argument);
  void *argument;
};

static int call_visitor(loaded_object *object, UNUSED size_t size, void *argument) {
  const struct visitor *visitor = argument;
  return visitor->visit(object, visitor->argument);
}

static void unlock(void) {
  if (holds == 1)
    pthread_rwlock_unlock(&fork_lock);
  holds--;
}

int loaded_objects_iterate(int (*visit)(loaded_object *, size_t, void *), void *argument) {
  if (holds++ == 0)
    pthread_rwlock_rdlock(&fork_lock);
  int result = dl_iterate_phdr(visit, argument);
  unlock();
  return result;
}

bool loaded_objects_visit(bool (*visit)(const loaded_object *, void *), void *argument) {
  return loaded_objects_iterate(call_visitor, &(struct visitor){visit, argument});
}

void loaded_objects_before_fork(void) {
  if (holds++ == 0)
    pthread_rwlock_wrlock(&fork_lock);
}

void loaded_objects_after_fork_in_parent(void) { unlock(); }

void loaded_objects_after_fork_in_child(void) {
  fork_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  holds = 0;
}

bool loaded_objects_are_being_visited(void) { return holds > 0; }

bool loaded_object_holds(const loaded_object *object, const void *address) {
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD &&
        (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      return true;
  }
  return false;
}

bool loaded_object_is_program(const loaded_object *object) { return !*object->dlpi_name; }

struct search {
  const void *address; // NULL for any object
  loaded_object *found;
};

static bool copy_if_wanted(const loaded_object *object, void *argument) {
  const struct search *search = argument;
  if (search->address && !loaded_object_holds(object, search->address))
    return false;
  *search->found = *object;
  return true;
}

bool loaded_objects_find(const void *address, loaded_object *found) {
  return address && loaded_objects_visit(copy_if_wanted, &(struct search){address, found});
}

loaded_object loaded_objects_first(void) {
  loaded_object first = {0};
  loaded_objects_visit(copy_if_wanted, &(struct search){NULL, &first});
  return first;
}

static const ElfW(Dyn) * dynamic_section(const loaded_object *object) {
  static const ElfW(Dyn) empty = {DT_NULL, {0}};
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      return (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
  return &empty;
}

static size_t dynamic_value(const loaded_object *object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *entry = dynamic_section(object); entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

// The loader has added the base address to these entries, unless they are read-only.
static const void *dynamic_table(const loaded_object *object, ElfW(Sxword) tag) {
  uintptr_t address = dynamic_value(object, tag);
  return (const void *)(address + (address && address < object->dlpi_addr ? object->dlpi_addr : 0));
}

static void *address_if_named(const loaded_object *object, uint32_t index, const char *name) {
  enum { OLD_VERSION = 0x8000 };
  const ElfW(Sym) *symbol = (const ElfW(Sym) *)dynamic_table(object, DT_SYMTAB) + index;
  int type = ELF64_ST_TYPE(symbol->st_info);
  if (symbol->st_shndx == SHN_UNDEF || type == STT_TLS || type == STT_GNU_IFUNC ||
      strcmp((const char *)dynamic_table(object, DT_STRTAB) + symbol->st_name, name) != 0)
    return NULL;
  const ElfW(Versym) *versions = dynamic_table(object, DT_VERSYM);
  return versions && (versions[index] & OLD_VERSION)
             ? NULL
             : (void *)(object->dlpi_addr + symbol->st_value);
}

struct gnu_hash_table {
  uint32_t bucket_count, first_symbol, filter_words, filter_shift;
  ElfW(Addr) filter[]; // then the buckets, then a hash for each symbol
};

static void *look_up(const loaded_object *object, const struct gnu_hash_table *table,
                     const char *name) {
  uint32_t hash = 5381;
  for (const char *letter = name; *letter; letter++)
    hash = 33 * hash + (unsigned char)*letter;
  const uint32_t *buckets = (const uint32_t *)&table->filter[table->filter_words];
  uint32_t index = table->bucket_count ? buckets[hash % table->bucket_count] : 0;
  while (index) {
    // The lowest bit marks the last symbol of a bucket.
    uint32_t entry = buckets[table->bucket_count + index - table->first_symbol];
    void *address = (entry | 1) == (hash | 1) ? address_if_named(object, index, name) : NULL;
    if (address)
      return address;
    index = entry & 1 ? 0 : index + 1;
  }
  return NULL;
}

void *loaded_object_symbol(const loaded_object *object, const char *name) {
  const struct gnu_hash_table *table = dynamic_table(object, DT_GNU_HASH);
  if (table)
    return look_up(object, table, name);
  // The older kind of table is rare, so only its count of symbols is used.
  const uint32_t *old_table = dynamic_table(object, DT_HASH);
  void *address = NULL;
  for (uint32_t index = 1; old_table && !address && index < old_table[1]; index++)
    address = address_if_named(object, index, name);
  return address;
}

bool loaded_object_visit_imports(const loaded_object *object,
                                 bool (*visit)(const char *, const void *, void *),
                                 void *argument) {
  static const ElfW(Sxword) tags[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
  const char *names = dynamic_table(object, DT_STRTAB);
  for (int table = 0; table < 2; table++) {
    const ElfW(Rela) *relocations = dynamic_table(object, tags[table][0]);
    for (size_t i = 0; i < dynamic_value(object, tags[table][1]) / sizeof *relocations; i++) {
      const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
      if (symbol->st_shndx != SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) != STB_GLOBAL)
        continue;
      const void *address = NULL;
      memcpy((void *)&address, (void *)(object->dlpi_addr + relocations[i].r_offset),
             sizeof address);
      if (visit(names + symbol->st_name, address, argument))
        return true;
    }
  }
  return false;
}

static bool needs(const loaded_object *object, const loaded_object *library) {
  const char *strings = dynamic_table(object, DT_STRTAB);
  for (const ElfW(Dyn) *entry = dynamic_section(object); entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_NEEDED &&
        strcmp(basename(strings + entry->d_un.d_val), basename(library->dlpi_name)) == 0)
      return true;
  return false;
}

enum { GO_ON, NEEDED, NOT_NEEDED };

static int ask_whether_needed(loaded_object *object, UNUSED size_t size, void *argument) {
  const loaded_object *library = argument;
  return object->dlpi_phdr == library->dlpi_phdr ? NOT_NEEDED
         : needs(object, library)                ? NEEDED
                                                 : GO_ON;
}

struct permanent_visitor {
  struct visitor visitor;
  bool is_past_libc;
  bool has_stopped;
};

// The process starts with the program, the preloaded libraries, and what those need, which includes
// libc. After libc, the first object that no earlier one needs is therefore from a dlopen.
static bool visit_if_permanent(const loaded_object *object, void *argument) {
  struct permanent_visitor *walk = argument;
  if (walk->is_past_libc && dl_iterate_phdr(ask_whether_needed, (void *)object) != NEEDED)
    return true;
  walk->is_past_libc |= strcmp(basename(object->dlpi_name), LIBC_SO) == 0;
  return walk->has_stopped = walk->visitor.visit(object, walk->visitor.argument);
}

bool loaded_objects_visit_permanent(bool (*visit)(const loaded_object *, void *), void *argument) {
  loaded_object first = loaded_objects_first();
  struct permanent_visitor walk = {.visitor = {visit, argument}};
  if (loaded_object_is_program(&first))
    loaded_objects_visit(visit_if_permanent, &walk);
  return walk.has_stopped;
}
