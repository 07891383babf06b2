#include "record/log.h"

#include "support/module.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

static const char *folder;
// No descriptor is kept, since programs close those that they do not know.
static char *file_path;
static _Atomic off_t file_bytes;
static atomic_bool stopped;

static pthread_mutex_t modules_lock;
static struct table known_modules;

static void stop(const char *path, int error) {
  if (!atomic_exchange(&stopped, true))
    say("warning: recording stops here: cannot write %s: %s", path, strerror(error));
}

// The space is claimed first, or a full disk would raise SIGBUS in the program. Passing the limit
// on a file's size would raise SIGXFSZ.
static struct record *map_chunk(int file) {
  off_t offset = atomic_fetch_add(&file_bytes, RECORDING_CHUNK_BYTES);
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  if ((rlim_t)offset + RECORDING_CHUNK_BYTES > limit.rlim_cur) {
    errno = EFBIG;
    return MAP_FAILED;
  }
  while ((errno = posix_fallocate(file, offset, RECORDING_CHUNK_BYTES)) == EINTR)
    continue;
  return errno
             ? MAP_FAILED
             : mmap(NULL, RECORDING_CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
}

static bool take_chunk(struct log *log) {
  if (atomic_load(&stopped))
    return false;
  int programs_errno = errno;
  int file = open(file_path, O_RDWR | O_CLOEXEC);
  struct record *chunk = file < 0 ? MAP_FAILED : map_chunk(file);
  if (chunk == MAP_FAILED) {
    stop(file_path, errno);
  } else {
    if (log->end) {
      // The full chunk stays in the file, and its pages come back if an open record is changed.
      (void)madvise(log->end - RECORDS_IN_CHUNK, RECORDING_CHUNK_BYTES, MADV_DONTNEED);
      // One call costs less than a fault for each page. Older kernels refuse, and take the faults.
      (void)madvise(chunk, RECORDING_CHUNK_BYTES, MADV_POPULATE_WRITE);
    }
    log->next = chunk;
    log->end = chunk + RECORDS_IN_CHUNK;
  }
  if (file >= 0)
    close(file);
  errno = programs_errno;
  return chunk != MAP_FAILED;
}

static struct record *take_records(struct log *log, int count) {
  if ((!log->next || log->end - log->next < count) && !take_chunk(log))
    return NULL;
  return (log->next += count) - count;
}

struct record *log_append(struct log *log, const struct record *record) {
  struct record *place = take_records(log, 1);
  if (place)
    *place = *record;
  return place;
}

void log_take_back(struct log *log, struct record *record) {
  if (record + 1 == log->next)
    memset(--log->next, 0, sizeof *record);
}

void *log_append_with(struct log *log, struct record record, size_t bytes) {
  record.appendix_records = (bytes + sizeof record - 1) / sizeof record;
  record.begin = now_ns();
  struct record *place = take_records(log, 1 + record.appendix_records);
  if (!place)
    return NULL;
  *place = record;
  return record_appendix(place);
}

static void append_with_text(struct log *log, struct record record, const char *text) {
  size_t length = strnlen(text, RECORDING_LONGEST_TEXT);
  char *appendix = log_append_with(log, record, length + 1);
  if (appendix)
    memcpy(appendix, text, length);
}

// The reader runs later and elsewhere, so it needs a whole path, and a file that lasts.
static char *lasting_path(const struct module *module) {
  if (!module_is_device_image(module))
    return realpath(module->path, NULL);
  char *path = new_text("%s/image-XXXXXX", folder);
  int from = open(module->path, O_RDONLY | O_CLOEXEC);
  int to = mkostemp(path, O_CLOEXEC);
  while (from >= 0 && to >= 0 && sendfile(to, from, NULL, RECORDING_CHUNK_BYTES) > 0)
    continue;
  if (from >= 0)
    close(from);
  if (to >= 0)
    close(to);
  return path;
}

static void record_module(struct log *log, const struct module *module) {
  struct key key = {module->begin, module->end, table_hash_text(module->path)};
  pthread_mutex_lock(&modules_lock);
  if (!table_get(&known_modules, key)) {
    table_put(&known_modules, key, &known_modules);
    int programs_errno = errno;
    char *path = lasting_path(module);
    struct record record = {RECORD_MODULE, .module = {module->bias, module->begin, module->end}};
    append_with_text(log, record, path ? path : module->path);
    free(path);
    errno = programs_errno;
  }
  pthread_mutex_unlock(&modules_lock);
}

bool log_know_code(struct log *log, const void *code) {
  static bool answers[] = {false, true};
  struct key key = {(uintptr_t)code, 0, 0};
  bool *in_program = table_get(&log->known_code, key);
  if (!in_program) {
    struct module module;
    in_program = &answers[module_find((uintptr_t)code, &module) && !module_is_runtime(&module)];
    table_put(&log->known_code, key, in_program);
    if (*in_program)
      record_module(log, &module);
  }
  return *in_program;
}

uint64_t log_know_name(struct log *log, const char *name) {
  struct key key = {table_hash_text(name), 0, 0};
  if (!table_get(&log->known_names, key)) {
    table_put(&log->known_names, key, log);
    append_with_text(log, (struct record){RECORD_NAME, .name = key.first}, name);
  }
  return key.first;
}

bool log_open(void) {
  if (!folder) {
    const char *value = getenv(RECORDING_FOLDER_VARIABLE);
    if (!value)
      give_up("the recorder is for `tomte trace` and `tomte profile` to load");
    folder = new_text("%s", value);
  }
  // After a fork, another thread may have been in the middle of changing these.
  modules_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  known_modules = (struct table){0};
  atomic_store(&file_bytes, 0);

  free(file_path);
  file_path = new_text("%s/" RECORDING_FILE_PREFIX "XXXXXX", folder);
  int file = mkostemp(file_path, O_CLOEXEC);
  if (file < 0) {
    stop(folder, errno);
    return false;
  }
  close(file);
  return true;
}
