// For a program of several cases, each a function, of which the last argument names one.
#pragma once

#include <stdlib.h>
#include <string.h>

struct named_case {
  const char *name;
  void (*run)(void);
};

#define CASE(function) {#function, function}

static inline int run_named_case(const char *name, const struct named_case *cases) {
  while (cases->name && strcmp(cases->name, name) != 0)
    cases++;
  if (!cases->name)
    return EXIT_FAILURE;
  cases->run();
  return EXIT_SUCCESS;
}

#define MAIN_OF_CASES(...)                                                                         \
  int main(int count, char **arguments) {                                                          \
    return run_named_case(arguments[count - 1], (struct named_case[]){__VA_ARGS__, {NULL, NULL}}); \
  }
