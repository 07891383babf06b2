// The verbs that run a program.
#include "command/verbs.h"

#include "command/launch.h"
#include "command/reporting.h"
#include "report/profile.h"
#include "report/trace.h"
#include "support/rank.h"

#include <errno.h>
#include <string.h>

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

static void require_json(const char *what) {
  if (!json_is_built)
    give_up("this build has no %s, since the YAJL library was not found", what);
}

int verb_trace(const struct request *request) {
  require_json("trace verb");
  unsetenv(RECORDING_TOTALS_VARIABLE);
  record_and_report(request->command, request->output ?: "trace.json.gz", trace_write);
}

int verb_profile(const struct request *request) {
  if (request->json)
    require_json("--json option");
  setenv(RECORDING_TOTALS_VARIABLE, "1", 1);
  record_and_report(request->command, request->output,
                    request->json ? profile_write_json : profile_write_text);
}
