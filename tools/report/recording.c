#include "report/recording.h"

#include "activity/kind.h"
#include "report/names.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *recording_create_folder(void) {
  const char *named = getenv("TMPDIR");
  named = named && *named ? named : "/tmp";
  char *parent = realpath(named, NULL);
  char *folder = parent ? new_text("%s/tomte-XXXXXX", parent) : NULL;
  if (!folder || !mkdtemp(folder))
    give_up("cannot make a folder for the recording in %s: %s", named, strerror(errno));
  free(parent);
  return folder;
}

static uint64_t threads_in(const struct record *kernel) {
  const struct kernel_shape *shape = record_appendix(kernel);
  return (uint64_t)shape->teams * shape->threads;
}

// Each thread that launches a kernel records it.
static void add_kernel(struct process *process, const struct record *kernel) {
  struct key key = {kernel->code, 0, 0};
  const struct record *known = table_get(&process->kernels, key);
  if (!known || threads_in(kernel) > threads_in(known))
    table_put(&process->kernels, key, (void *)kernel);
}

static void add_record(struct process *process, const struct record *record) {
  if (record->type == RECORD_PROCESS) {
    process->id = record->process.id;
    process->rank = record->process.rank;
    const struct process_times *times = process->times = record_appendix(record);
    process->name = times->name;
    // The kernel's time of the start is coarse, and a recorder may start in an old process.
    process->begin = times->start > process->begin ? times->start : process->begin;
    process->end = times->end ?: process->end;
  } else if (record->type == RECORD_MODULE) {
    *APPEND(&process->modules) = record;
  } else if (record->type == RECORD_NAME) {
    table_put(&process->names, (struct key){record->name, 0, 0}, record_appendix(record));
  } else if (record->type == RECORD_CALLERS) {
    table_put(&process->callers, (struct key){record->name, 0, 0}, record_appendix(record));
  } else if (record->type == RECORD_KERNEL) {
    add_kernel(process, record);
  } else {
    *APPEND(&process->records) = record;
  }
}

// The file stays mapped.
static void read_file(int file, struct process *process) {
  struct stat status;
  if (fstat(file, &status) != 0 || status.st_size < RECORDING_CHUNK_BYTES)
    return;
  const struct record *first = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (first == MAP_FAILED)
    give_up("cannot read the recording: %s", strerror(errno));
  for (off_t chunk = 0; chunk < status.st_size / RECORDING_CHUNK_BYTES;
       chunk++, first += RECORDS_IN_CHUNK)
    for (const struct record *record = first; record < first + RECORDS_IN_CHUNK && record->type;
         record += 1 + record->appendix_records)
      add_record(process, record);
}

static void free_process(struct process *process) {
  free(process->records.items);
  free(process->modules.items);
  table_clear(&process->names);
  table_clear(&process->callers);
  table_clear(&process->kernels);
  FOR_EACH_ENTRY(entry, &process->places) {
    struct place *place = entry->value;
    free((char *)place->label);
    free((char *)place->function);
    free(place);
  }
  table_clear(&process->places);
}

// A child that was forked only to run another program has nothing to show.
static bool has_activities(const struct process *process) {
  FOR_EACH(record, &process->records) {
    if ((*record)->type == RECORD_SPAN || (*record)->type == RECORD_TOTAL)
      return true;
  }
  return false;
}

static int compare_processes(const void *left, const void *right) {
  const struct process *a = left;
  const struct process *b = right;
  return a->rank != b->rank ? compare_numbers(a->rank, b->rank)
                            : compare_numbers(a->begin, b->begin);
}

struct recording recording_read(const char *folder, int64_t begin, int64_t end) {
  struct recording recording = {0};
  DIR *listing = opendir(folder);
  if (!listing)
    give_up("cannot read the recording in %s: %s", folder, strerror(errno));
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (!after_prefix(entry->d_name, RECORDING_FILE_PREFIX))
      continue;
    char *path = new_text("%s/%s", folder, entry->d_name);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
      give_up("cannot read the recording in %s: %s", folder, strerror(errno));
    free(path);
    struct process process = {.begin = begin, .end = end};
    read_file(file, &process);
    close(file);
    if (process.name && has_activities(&process))
      *APPEND(&recording) = process;
    else
      free_process(&process);
  }
  closedir(listing);
  SORT(&recording, compare_processes);
  return recording;
}

void recording_free(struct recording *recording) {
  FOR_EACH(process, recording) { free_process(process); }
  free(recording->items);
}

void recording_remove_folder(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing)
    return;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    char *path = new_text("%s/%s", folder, entry->d_name);
    unlink(path);
    free(path);
  }
  closedir(listing);
  rmdir(folder);
}

// Libraries that were unloaded may have held the same addresses. The latest before `time` wins.
static const struct source *source_of(const struct process *process, uint64_t code, int64_t time) {
  const struct record *best = NULL;
  FOR_EACH(item, &process->modules) {
    const struct record *module = *item;
    if (module->module.begin < code && code <= module->module.end &&
        (!best || best->begin > time || (module->begin > best->begin && module->begin <= time)))
      best = module;
  }
  if (!best)
    return &source_unknown;
  struct module module = {record_appendix(best), best->module.bias, best->module.begin,
                          best->module.end};
  return source_in_module(&module, code - 1);
}

static const char *name_in(const struct process *process, const struct record *record) {
  return table_get(&process->names, (struct key){record->name, 0, 0});
}

// Without line tables, a kernel's symbol still tells its function, and with clang its line.
static void describe(const struct process *process, uint64_t code, int64_t time,
                     struct place *place) {
  const struct source *source = source_of(process, code, time);
  const struct record *kernel = table_get(&process->kernels, (struct key){code, 0, 0});
  const char *symbol = (kernel ? name_in(process, kernel) : NULL) ?: source->symbol;
  struct function_name name = symbol ? name_of_function(symbol) : (struct function_name){0};
  *place = (struct place){NULL, name.text, source->path, source->path ? source->line : name.line};
  if (source->path || !symbol)
    place->label = new_text("%s", source->label);
  else if (name.line)
    place->label = new_text("%s:%d", name.text, name.line);
  else if (kernel || !source->offset)
    place->label = name.part ? new_text("%s #%d", name.text, name.part) : new_text("%s", name.text);
  else
    place->label = new_text("%s+%#zx", name.text, source->offset);
}

const struct place *recording_place(struct process *process, uint64_t code, int64_t time) {
  struct place *place =
      table_get_or_make(&process->places, (struct key){code, 0, 0}, sizeof *place);
  if (!place->label)
    describe(process, code, time, place);
  return place;
}

const char *recording_variable(const struct process *process, const struct record *record) {
  return activity_is_copy(record->kind) ? source_variable_name(name_in(process, record)) : NULL;
}

const struct kernel_shape *recording_kernel(const struct process *process, uint64_t code) {
  const struct record *kernel = table_get(&process->kernels, (struct key){code, 0, 0});
  return kernel && threads_in(kernel) ? record_appendix(kernel) : NULL;
}

const struct callers *recording_callers(const struct process *process, const struct record *fork) {
  return table_get(&process->callers, (struct key){fork->name, 0, 0});
}
