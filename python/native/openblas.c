#include "openblas.h"

#include "blas_jobs.h"
#include "hidden_names.h"
#include "native.h"
#include "os/loaded_objects.h"
#include "runtime.h"
#include "support/basics.h"

#include <dlfcn.h>
#include <stdio.h>

enum { USES_PTHREADS = 1 }; // from openblas_get_parallel

// Wheels rename the public functions, so that NumPy's and SciPy's copies can be in one process.
static const struct spelling {
  const char *prefix, *suffix;
} spellings[] = {{"", ""},       {"", "64_"},       {"", "_64"},
                 {"scipy_", ""}, {"scipy_", "64_"}, {"scipy_", "_64"}};

struct openblas {
  char *path;
  const struct spelling *spelling;
  void *handle;
  const char *obstacle;
  struct blas_jobs *jobs; // NULL if there is an obstacle
  int (*get_threads)(void);
  void (*set_threads)(int);
  int threads_before_limit;
  struct openblas *next;
};

typedef LIST(struct openblas) openblas_list;

// The loader adds objects to the end of its list, so while it has removed none, the first so many
// are the same ones.
struct progress {
  unsigned long long loads, unloads;
  size_t objects;
};

// The lists' lock protects these three.
static struct progress scanned;
static struct openblas *known;
static int limit;

struct name {
  char text[64];
};

static struct name spell(const struct spelling *spelling, const char *function) {
  struct name name;
  (void)snprintf(name.text, sizeof name.text, "%sopenblas_%s%s", spelling->prefix, function,
                 spelling->suffix);
  return name;
}

static void *public_function(const struct openblas *library, const char *function) {
  return dlsym(library->handle, spell(library->spelling, function).text);
}

struct scan {
  struct name marks[COUNT_OF(spellings)]; // a function that every OpenBLAS has, in each spelling
  struct progress before, after;
  openblas_list found;
};

static bool collect(const loaded_object *object, void *argument) {
  struct scan *scan = argument;
  scan->after = (struct progress){object->dlpi_adds, object->dlpi_subs, scan->after.objects + 1};
  if (scan->after.unloads == scan->before.unloads && scan->after.objects <= scan->before.objects)
    return false;
  for (size_t index = 0; index < COUNT_OF(spellings); index++)
    if (loaded_object_symbol(object, scan->marks[index].text)) {
      *APPEND(&scan->found) =
          (struct openblas){new_text("%s", object->dlpi_name), .spelling = &spellings[index]};
      break;
    }
  return false;
}

static void find_new(struct scan *scan) {
  for (size_t index = 0; index < COUNT_OF(spellings); index++)
    scan->marks[index] = spell(&spellings[index], "get_parallel");
  loaded_objects_visit(collect, scan);
}

// 0.3.28 has the callback, but no buffers for the slots that blas_jobs.c uses.
static bool is_new_enough(const char *config) {
  const char *version = after_prefix(config, "OpenBLAS ");
  return version && strverscmp(version, "0.3.29") >= 0;
}

// No header promises these three names.
static void find_internals(const struct openblas *library, struct blas_interface *interface) {
  static const char *const names[] = {"exec_blas_async", "exec_blas_async_wait",
                                      "blas_num_threads"};
  void *found[COUNT_OF(names)];
  for (size_t index = 0; index < COUNT_OF(names); index++)
    found[index] = dlsym(library->handle, names[index]);
  if (!found[0])
    hidden_names_find(library->get_threads, names, found, COUNT_OF(names));
  interface->start_own = found[0];
  interface->await_own = found[1];
  interface->thread_count = found[2];
}

static void prepare(struct openblas *library) {
  const char *(*get_config)(void) = public_function(library, "get_config");
  const char *config = get_config ? get_config() : "";
  if (!is_new_enough(config)) {
    library->obstacle = "it is older than OpenBLAS 0.3.29";
    return;
  }
  const char *most = strstr(config, "MAX_THREADS=");
  library->get_threads = public_function(library, "get_num_threads");
  library->set_threads = public_function(library, "set_num_threads");
  // Some wheels leave the prefix off this one.
  struct blas_interface interface = {
      .set_callback = public_function(library, "set_threads_callback_function")
                          ?: dlsym(library->handle, "openblas_set_threads_callback_function"),
      .slot_count = most ? (int)strtol(strchr(most, '=') + 1, NULL, 10) : 0};
  find_internals(library, &interface);
  if (interface.set_callback && interface.start_own && interface.await_own &&
      interface.thread_count && interface.slot_count > 0 && library->get_threads &&
      library->set_threads)
    library->jobs = blas_jobs_take_over(&interface);
  else
    library->obstacle = "this build of OpenBLAS lacks a name that Tomte needs";
}

static void apply_limit(struct openblas *library) {
  if (!library->jobs || (!limit && !library->threads_before_limit))
    return;
  int usual =
      library->threads_before_limit ? library->threads_before_limit : library->get_threads();
  library->set_threads(limit && limit < usual ? limit : usual);
  library->threads_before_limit = limit ? usual : 0;
}

// The library's entry in the list, or NULL if it has one already.
static struct openblas *claim_entry(const struct openblas *library) {
  lists_lock();
  struct openblas **place = &known;
  while (*place && (*place)->handle != library->handle)
    place = &(*place)->next;
  struct openblas *entry = *place ? NULL : (*place = NEW(struct openblas));
  if (entry) {
    *entry = *library;
    entry->obstacle = "another thread is just putting it on Tomte";
  }
  lists_unlock();
  return entry;
}

// The loader is called without the lists' lock, for which a constructor might be waiting.
static bool add_if_new(struct openblas *library, const char *obstacle) {
  // This waits until the library is initialised, and keeps it loaded.
  library->handle = dlopen(library->path, RTLD_LAZY | RTLD_NOLOAD);
  if (!library->handle ||
      ((int (*)(void))public_function(library, "get_parallel"))() != USES_PTHREADS)
    return false;
  struct openblas *entry = claim_entry(library);
  if (!entry)
    return false;
  library->obstacle = obstacle;
  if (!obstacle)
    prepare(library);
  lists_lock();
  library->next = entry->next;
  *entry = *library;
  apply_limit(entry);
  lists_unlock();
  return true;
}

static void add_new(const char *obstacle) {
  lists_lock();
  struct scan scan = {.before = scanned};
  lists_unlock();
  if (scan.before.loads == loaded_objects_first().dlpi_adds)
    return;
  find_new(&scan);
  FOR_EACH(library, &scan.found) {
    if (!add_if_new(library, obstacle))
      free(library->path);
  }
  free(scan.found.items);
  lists_lock();
  scanned = scan.after;
  lists_unlock();
}

void openblas_pass_over_loaded(void) { add_new("it was loaded before tomte_openmp"); }

void native_adopt_openblas(void) { add_new(NULL); }

void openblas_visit(void (*visit)(const char *, const char *, void *), void *argument) {
  lists_lock();
  for (const struct openblas *library = known; library; library = library->next) {
    bool is_too_wide = library->jobs && !blas_jobs_have_slots(library->jobs);
    visit(library->path,
          is_too_wide ? "it has more than half of the threads that it was built for"
                      : library->obstacle,
          argument);
  }
  lists_unlock();
}

void openblas_set_limit(int threads) {
  limit = threads;
  for (struct openblas *library = known; library; library = library->next)
    apply_limit(library);
}
