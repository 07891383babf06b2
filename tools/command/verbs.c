// The verbs that run a program.
#include "command/verbs.h"

#include "command/launch.h"
#include "report/profile.h"
#include "report/trace.h"
#include "support/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static FILE *create(const char *path) {
  FILE *file = fopen(path, "we");
  if (!file)
    give_up("cannot write %s: %s", path, strerror(errno));
  return file;
}

int verb_run(const struct request *request) { launch_in_place(request->command, NULL); }

int verb_check(const struct request *request) { launch_in_place(request->command, "check"); }

int verb_dump(const struct request *request) {
  if (request->output) {
    char *path = rank_path(request->output, rank_of_process());
    fclose(create(path));
    // The program may change its directory.
    char *whole_path = realpath(path, NULL);
    setenv("TOMTE_DUMP_FILE", whole_path ? whole_path : path, 1);
    free(whole_path);
    free(path);
  }
  launch_in_place(request->command, "dump");
}

// Finds out before a long run, and leaves an earlier file as it is.
static void require_writable(const char *output) {
  char *path = rank_path(output, rank_of_process());
  bool existed = access(path, F_OK) == 0;
  int file = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
  if (file < 0 && errno != ENXIO)
    give_up("cannot write %s: %s", path, strerror(errno));
  if (file >= 0)
    close(file);
  if (!existed)
    unlink(path);
  free(path);
}

typedef void report_writer(FILE *out, struct process *processes, size_t count);

// With no `output` the report goes to stderr, in large writes that other ranks' cannot split.
static bool write_report(const char *output, int rank, report_writer *write_processes,
                         struct process *processes, size_t count) {
  char *path = output ? rank_path(output, rank) : new_text("standard error");
  FILE *out = output ? fopen(path, "we") : fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
  bool written = false;
  if (out) {
    write_processes(out, processes, count);
    written = !ferror(out);
    written &= fclose(out) == 0;
  }
  if (!written)
    say("cannot write %s: %s", path, strerror(errno));
  else if (output)
    say("wrote %s", path);
  free(path);
  return written;
}

static bool write_each_rank(const char *output, report_writer *write_processes,
                            const struct recording *recording) {
  bool written = true;
  for (size_t first = 0, next = 0; first < recording->count; first = next) {
    int rank = recording->items[first].rank;
    while (next < recording->count && recording->items[next].rank == rank)
      next++;
    written &= write_report(output, rank, write_processes, &recording->items[first], next - first);
  }
  return written;
}

static _Noreturn void record(char **command, const char *output, report_writer *write_processes) {
  if (output)
    require_writable(output);
  char *folder = recording_create_folder();
  setenv(RECORDING_FOLDER_VARIABLE, folder, 1);
  int status = launch_and_wait(command, "record");
  struct recording recording = recording_read(folder, now_ns());
  bool written = write_each_rank(output, write_processes, &recording);
  if (!recording.count && !launch_failed(status)) {
    say("%s ran no OpenMP construct on Tomte", command[0]);
    written = write_report(output, rank_of_process(), write_processes, NULL, 0);
  }
  recording_free(&recording);
  recording_remove_folder(folder);
  free(folder);
  if (!written && status == 0)
    exit(EXIT_TOOL_FAILED);
  launch_pass_on(status);
}

int verb_trace(const struct request *request) {
  if (!trace_is_built)
    give_up("this build has no trace verb, since the YAJL library was not found");
  unsetenv(RECORDING_TOTALS_VARIABLE);
  record(request->command, request->output ? request->output : "trace.json", trace_write);
}

int verb_profile(const struct request *request) {
  setenv(RECORDING_TOTALS_VARIABLE, "1", 1);
  record(request->command, request->output, profile_write);
}
