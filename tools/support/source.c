#include "support/source.h"

#include "support/debug_info.h"
#include "support/table.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct source source_unknown = {.label = "an unknown place"};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct table by_address, constructs, names;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

// Early, so that fork takes this lock after any that the tools hold while they call here.
__attribute__((constructor(102))) static void survive_fork(void) {
  pthread_atfork(lock, unlock, unlock);
}

static void set_line(struct source *source, const char *path, int line) {
  source->path = path;
  source->line = line;
  source->label = new_text("%s:%d", basename(path), line);
}

static void describe(const struct module *module, uintptr_t address, struct source *source) {
  struct debug_info info = debug_info_at(module, address);
  source->symbol = info.symbol;
  source->offset = info.offset;
  if (info.file && info.file[0] != '/' && info.directory)
    set_line(source, new_text("%s/%s", info.directory, info.file), info.line);
  else if (info.file)
    set_line(source, info.file, info.line);
  else if (info.symbol)
    source->label = new_text("%s+0x%zx", info.symbol, info.offset);
  else
    source->label = new_text("%s+%#zx", basename(module->path), address - module->bias);
}

static const struct source *look_up(const struct module *module, uintptr_t address) {
  struct key key = {address, module->end, table_hash_text(module->path)};
  struct source *source = table_get_or_make(&by_address, key, sizeof *source);
  if (!source->label)
    describe(module, address, source);
  return source;
}

const struct source *source_in_module(const struct module *module, uintptr_t address) {
  lock();
  const struct source *source = look_up(module, address);
  unlock();
  return source;
}

const struct source *source_at(const void *address) {
  struct module module;
  const struct source *source = &source_unknown;
  lock();
  if (module_find((uintptr_t)address, &module) && !module_is_runtime(&module))
    source = look_up(&module, (uintptr_t)address);
  unlock();
  return source;
}

// The instruction after a call may belong to the next line.
const struct source *source_of_call(const void *return_address) {
  return return_address ? source_at((const char *)return_address - 1) : &source_unknown;
}

char *source_read_line(const struct source *source) {
  FILE *file = source->path ? fopen(source->path, "re") : NULL;
  if (!file)
    return NULL;
  char *line = NULL;
  int number = 0;
  for (size_t capacity = 0; number < source->line && getline(&line, &capacity, file) > 0;)
    number++;
  const char *text = line && number == source->line ? line + strspn(line, " \t") : NULL;
  char *trimmed = text ? new_text("%.*s", (int)strcspn(text, "\r\n"), text) : NULL;
  free(line);
  (void)fclose(file);
  return trimmed;
}

// The text between the first two semicolons.
static const char *first_field(const char *text) {
  struct key key = {table_hash_text(text), 0, 0};
  lock();
  char *field = table_get(&names, key);
  if (!field)
    table_put(&names, key, field = new_text("%.*s", (int)strcspn(text + 1, ";"), text + 1));
  unlock();
  return field;
}

const char *source_variable_name(const char *name) {
  const char *field = name && name[0] == ';' ? first_field(name) : "";
  return *field && strcmp(field, "unknown") != 0 ? field : NULL;
}

const struct source *source_of_construct(const char *location) {
  const char *numbers = location;
  for (int field = 0; numbers && field < 3; field++)
    numbers = (numbers = strchr(numbers, ';')) ? numbers + 1 : NULL;
  int line = numbers ? (int)strtol(numbers, NULL, 10) : 0;
  if (line <= 0)
    return &source_unknown;
  const char *path = first_field(location);
  lock();
  struct source *source =
      table_get_or_make(&constructs, (struct key){(uintptr_t)path, line, 0}, sizeof *source);
  if (!source->label)
    set_line(source, path, line);
  unlock();
  return source;
}
