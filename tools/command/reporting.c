#include "command/reporting.h"

#include "command/launch.h"
#include "support/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

struct report {
  const char *program, *output, *folder;
  report_writer *writer;
  int64_t begin, end;
  bool has_run; // the program
};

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

// Takes ownership of `file`, and returns the pipe to write to.
static int compress_into(int file, pid_t *gzip) {
  int ends[2];
  posix_spawn_file_actions_t actions;
  if (pipe2(ends, O_CLOEXEC) != 0 || (errno = posix_spawn_file_actions_init(&actions)) ||
      (errno = posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO)) ||
      (errno = posix_spawn_file_actions_adddup2(&actions, file, STDOUT_FILENO)) ||
      (errno = posix_spawnp(gzip, "gzip", &actions, NULL, (char *[]){"gzip", "-3", NULL}, environ)))
    give_up("cannot run gzip: %s; name a file that does not end in .gz", strerror(errno));
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  close(file);
  return ends[1];
}

// Standard error gets large writes, which other ranks' cannot split.
static bool write_rank(const struct report *report, int rank, struct process *processes,
                       size_t count) {
  char *path = report->output ? rank_path(report->output, rank) : new_text("standard error");
  int file = report->output ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
                            : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  pid_t gzip = 0;
  if (file >= 0 && has_suffix(path, ".gz"))
    file = compress_into(file, &gzip);
  FILE *out = file < 0 ? NULL : fdopen(file, "w");
  bool written = false;
  if (out) {
    report->writer(out, processes, count);
    written = !ferror(out);
    written &= fclose(out) == 0;
  }
  const char *problem = written ? NULL : strerror(errno);
  int status = 0;
  if (gzip && (waitpid(gzip, &status, 0) < 0 || status != 0))
    problem = "gzip has failed";
  if (problem)
    say("cannot write %s: %s", path, problem);
  else if (report->output)
    say("wrote %s", path);
  free(path);
  return !problem;
}

static int write_all(void *argument) {
  const struct report *report = argument;
  // A closed pipe and a limit on the file's size are then errors like any other.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  struct recording recording = recording_read(report->folder, report->begin, report->end);
  bool written = true;
  for (size_t first = 0, next = 0; first < recording.count; first = next) {
    int rank = recording.items[first].rank;
    while (next < recording.count && recording.items[next].rank == rank)
      next++;
    written &= write_rank(report, rank, &recording.items[first], next - first);
  }
  if (!recording.count && report->has_run) {
    say("%s ran no OpenMP construct on Tomte", report->program);
    written = write_rank(report, rank_of_process(), NULL, 0);
  }
  recording_free(&recording);
  return written ? EXIT_SUCCESS : EXIT_TOOL_FAILED;
}

// A child does the writing, so that the folder is removed however that ends.
void record_and_report(char **command, const char *output, report_writer *writer) {
  if (output)
    require_writable(output);
  char *folder = recording_create_folder();
  setenv(RECORDING_FOLDER_VARIABLE, folder, 1);
  struct report report = {command[0], output, folder, writer, .begin = now_ns()};
  int status = launch_and_wait(command, "record");
  report.end = now_ns();
  report.has_run = !launch_failed(status);
  int writing = launch_function(write_all, &report);
  recording_remove_folder(folder);
  free(folder);
  if (WIFSIGNALED(writing))
    say("the report is incomplete: %s", strsignal(WTERMSIG(writing)));
  launch_pass_on(WIFSIGNALED(writing) || status == 0 ? writing : status);
}
