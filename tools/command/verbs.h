// What each verb of the command does. The result is the exit status.
#pragma once

#include <stdbool.h>

struct request {
  const char *output; // -o, or NULL
  bool json;
  char **command; // the program and its arguments
};

int verb_info(const struct request *request);
int verb_run(const struct request *request);
int verb_dump(const struct request *request);
int verb_trace(const struct request *request);
int verb_profile(const struct request *request);
int verb_check(const struct request *request);
int verb_flags(const struct request *request);
