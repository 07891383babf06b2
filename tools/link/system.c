#include "link/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char *words_value(const struct words *words, const char *option) {
  for (size_t index = 1; index < words->count; index++)
    if (strcmp(words->items[index - 1], option) == 0)
      return words->items[index];
  return NULL;
}

bool words_contain(const struct words *words, const char *wanted) {
  FOR_EACH(word, words) {
    if (strcmp(*word, wanted) == 0)
      return true;
  }
  return false;
}

// Files in /proc do not tell their size beforehand.
struct contents file_read(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    give_up("cannot open %s: %m", path);
  struct contents contents = {0};
  size_t capacity = 0;
  while (contents.size == capacity) {
    contents.bytes = grow(contents.bytes, &capacity, 1);
    contents.size += fread(contents.bytes + contents.size, 1, capacity - contents.size, file);
  }
  if (ferror(file) || fclose(file) != 0)
    give_up("cannot read %s: %m", path);
  contents.bytes[contents.size] = '\0';
  return contents;
}

void file_write(const char *path, const char *mode, const void *bytes, size_t size) {
  FILE *file = fopen(path, mode);
  if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
    give_up("cannot write %s: %m", path);
}

struct words words_in(struct contents contents) {
  struct words words = {0};
  for (char *word = contents.bytes; word < contents.bytes + contents.size; word += strlen(word) + 1)
    *APPEND(&words) = word;
  return words;
}

char *own_program(void) {
  char *path = realpath("/proc/self/exe", NULL);
  if (!path)
    give_up("cannot find the link step's own file: %m");
  return path;
}

char *parent_program(void) {
  char *path = realpath(new_text("/proc/%d/exe", getppid()), NULL);
  if (!path)
    give_up("cannot find the compiler that started the link step: %m");
  return path;
}

struct words parent_command(void) {
  return words_in(file_read(new_text("/proc/%d/cmdline", getppid())));
}

void become_tool(char *program, const struct words *command) {
  char **arguments = (char **)allocate((command->count + 1) * sizeof *arguments);
  memcpy((void *)arguments, (void *)command->items, command->count * sizeof *arguments);
  arguments[0] = program;
  execvp(program, arguments);
  give_up("cannot run %s: %m", program);
}

// Gives the tool's exit status. Its messages go to `log`, unless that is NULL.
static int run(char *program, const struct words *command, FILE *log) {
  pid_t child = fork();
  if (child == 0) {
    if (log && (dup2(fileno(log), STDOUT_FILENO) < 0 || dup2(fileno(log), STDERR_FILENO) < 0))
      give_up("cannot redirect %s: %m", program);
    become_tool(program, command);
  }
  int status;
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    give_up("cannot run %s: %m", program);
  if (WIFSIGNALED(status))
    give_up("%s was ended by a signal: %s", program, strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

void run_tool(char *program, const struct words *command) {
  if (words_contain(command, "-v")) {
    (void)fprintf(stderr, " \"%s\"", program);
    for (size_t index = 1; index < command->count; index++)
      (void)fprintf(stderr, " %s", command->items[index]);
    (void)fputc('\n', stderr);
  }
  int status = run(program, command, NULL);
  if (status != 0)
    _exit(status);
}

char *try_tool(char *program, const struct words *command) {
  FILE *log = tmpfile();
  if (!log)
    give_up("cannot make a temporary file: %m");
  bool has_worked = run(program, command, log) == 0;
  char *messages = has_worked ? file_read(new_text("/proc/self/fd/%d", fileno(log))).bytes : NULL;
  (void)fclose(log);
  return messages;
}
