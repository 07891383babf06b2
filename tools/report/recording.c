#include "report/recording.h"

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

static const char *text_of(const struct record *record) { return (const char *)(record + 1); }

static void add_record(struct process *process, const struct record *record) {
  if (record->type == RECORD_PROCESS) {
    process->id = record->process.id;
    process->rank = record->process.rank;
    process->name = text_of(record);
    process->begin = record->begin;
  } else if (record->type == RECORD_MODULE) {
    *APPEND(&process->modules) = record;
  } else if (record->type == RECORD_NAME) {
    table_put(&process->names, (struct key){record->name, 0, 0}, (char *)text_of(record));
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
         record += 1 + record->text_records)
      add_record(process, record);
}

static void free_process(struct process *process) {
  free(process->records.items);
  free(process->modules.items);
  table_clear(&process->names);
  table_clear(&process->sources);
}

// A child that was forked only to run another program has nothing to show.
static bool has_activities(const struct process *process) {
  FOR_EACH(record, &process->records) {
    if ((*record)->type != RECORD_THREAD)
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

struct recording recording_read(const char *folder, int64_t end) {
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
    struct process process = {.end = end};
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

// Libraries that were unloaded may have held the same addresses. The latest before the record wins.
static const struct record *module_of(const struct process *process, const struct record *record) {
  const struct record *best = NULL;
  FOR_EACH(item, &process->modules) {
    const struct record *module = *item;
    if (module->module.begin < record->code && record->code <= module->module.end &&
        (!best || best->begin > record->begin ||
         (module->begin > best->begin && module->begin <= record->begin)))
      best = module;
  }
  return best;
}

const struct source *recording_source(struct process *process, const struct record *record) {
  struct key key = {record->code, 0, 0};
  const struct source *source = table_get(&process->sources, key);
  if (source)
    return source;
  const struct record *found = module_of(process, record);
  source = &source_unknown;
  if (found) {
    struct module module = {text_of(found), found->module.bias, found->module.begin,
                            found->module.end};
    source = source_in_module(&module, record->code - 1);
  }
  table_put(&process->sources, key, (void *)source);
  return source;
}

const char *recording_variable(const struct process *process, const struct record *record) {
  return source_variable_name(table_get(&process->names, (struct key){record->name, 0, 0}));
}
