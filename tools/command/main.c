// The tomte command: its arguments and its help.
#include "command/verbs.h"
#include "support/basics.h"

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const struct verb {
  const char *name;
  int (*perform)(const struct request *);
  enum operands { NOTHING, PROGRAM, COMPILER } operands;
  const char *output; // what -o does, if the verb has it
  const char *summary;
  const char *details;
} verbs[] = {
    {"info", verb_info, NOTHING, NULL, "show the CPUs, the settings and the devices",
     "Shows the version, the CPUs and their quota, each setting and where it came from,\n"
     "and the devices with their limits. For a kind of device that is absent, it says why.\n"},
    {"run", verb_run, PROGRAM, NULL, "run a program on Tomte",
     "Runs a program that was built for libomp, libgomp or libomptarget on Tomte, and\n"
     "says so if it would not really bind to it.\n"},
    {"dump", verb_dump, PROGRAM, "write to FILE, not to standard output",
     "print a line for each OpenMP event",
     "Prints a line for each OMPT event, starting with the thread's number. Each line is\n"
     "flushed, so the last one before a crash is there. `sort -s -k1,1` groups by thread.\n"},
    {"trace", verb_trace, PROGRAM, "write to FILE (default: trace.json.gz)",
     "write a timeline for Perfetto",
     "Writes a JSON timeline of threads, helpers, streams, transfers and dependences, for\n"
     "Perfetto. It is written even if the program crashes or is interrupted. Under an MPI\n"
     "launcher each rank writes its own file, such as trace.rank3.json.gz. A file whose\n"
     "name ends in .gz is compressed.\n"},
    {"profile", verb_profile, PROGRAM, "write to FILE, not to standard error",
     "show where the time goes, and what to change",
     "Divides the wall time into serial time, parallel work, waiting, overhead, kernels and\n"
     "copies, and lists the constructs that take most of it. Then come findings: faults\n"
     "that you can mend, the costliest first. Build with -g for lines and names.\n"},
    {"check", verb_check, PROGRAM, NULL, "name the cause of a hang or a memory fault",
     "Stops the program with status 70 and a diagnosis when it meets:\n"
     "  - a lock or critical section taken again by its holder, or a cycle of locks\n"
     "  - a barrier that part of the team never reaches\n"
     "  - a wait that can never end, such as an event that nobody is left to fulfil\n"
     "  - the host touching device memory, or a kernel touching unmapped memory\n"
     "  - a double or mismatched free\n"
     "  - mappings left at exit\n"
     "It also lists stale data on a device, and the allocations, frees and device waits made\n"
     "inside parallel regions.\n"
     "Build with -g for lines and names.\n"},
    {"flags", verb_flags, COMPILER, NULL, "print the flags that build a program for Tomte",
     "Prints the flags for compiling and linking with COMPILER (default: $CC, or cc). For a\n"
     "clang that this installation was not built with, it first builds the GPU runtime in\n"
     "~/.cache/tomte. In a Makefile:\n"
     "  TOMTE := $(shell tomte flags $(CC))\n"
     "  CFLAGS += $(TOMTE)\n"
     "  LDFLAGS += $(TOMTE)\n"},
};

static void print_overview(FILE *out) {
  fputs("usage: tomte VERB [OPTIONS] [PROGRAM [ARGS...]]\n\n"
        "Runs unmodified OpenMP programs on Tomte, and shows what they do.\n\n",
        out);
  for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++)
    fprintf(out, "  %-8s %s\n", verb->name, verb->summary);
  fputs("\nExamples:\n"
        "  tomte run ./solver input.dat\n"
        "  tomte check ./solver input.dat\n"
        "  mpirun -n 4 tomte trace -o solver.json ./solver\n\n"
        "The exit status is the program's. `tomte VERB --help` says more, and\n"
        "`tomte --version` gives the version.\n",
        out);
}

static void print_help(const struct verb *verb) {
  static const char *const operands[] = {
      [NOTHING] = "", [PROGRAM] = " PROGRAM [ARGS...]", [COMPILER] = " [COMPILER]"};
  printf("usage: tomte %s%s%s\n\n%s\n", verb->name,
         verb->perform == verb_profile ? " [--json] [-o FILE]"
         : verb->output                ? " [-o FILE]"
                                       : "",
         operands[verb->operands], verb->details);
  if (verb->output)
    printf("  -o, --output FILE  %s\n", verb->output);
  if (verb->perform == verb_profile)
    puts("      --json         write every row and finding, as JSON");
  puts("  -h, --help         show this help");
}

static int refuse(const struct verb *verb, const char *problem, const char *argument) {
  say("%s: %s%s; try `tomte %s --help`", verb->name, problem, argument, verb->name);
  return EXIT_USAGE;
}

// `arguments` begins with the verb. Options end at the program's name.
static int perform(const struct verb *verb, int count, char **arguments) {
  static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"json", no_argument, NULL, 'j'},
                                          {0}};
  struct request request = {0};
  for (int at = 1, letter; (letter = getopt_long(count, arguments, "+:ho:", options, NULL)) >= 0;
       at = optind) {
    if (letter == 'h') {
      print_help(verb);
      return EXIT_SUCCESS;
    }
    if (letter == 'j' && verb->perform == verb_profile) {
      request.json = true;
      continue;
    }
    if (letter == '?' || letter == 'j' || !verb->output)
      return refuse(verb, "unknown option ", arguments[at]);
    if (letter == ':' || !*optarg)
      return refuse(verb, "a file name must follow ", arguments[at]);
    request.output = optarg;
  }
  request.command = arguments + optind;
  if (verb->operands == PROGRAM && !*request.command)
    return refuse(verb, "name the program to run", "");
  if (verb->operands == NOTHING && *request.command)
    return refuse(verb, "unexpected argument ", *request.command);
  return verb->perform(&request);
}

static const struct verb *find_verb(const char *name) {
  for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++)
    if (strcmp(verb->name, name) == 0)
      return verb;
  return NULL;
}

int main(int count, char **arguments) {
  if (count < 2) {
    print_overview(stderr);
    return EXIT_USAGE;
  }
  const char *first = arguments[1];
  if (find_verb(first))
    return perform(find_verb(first), count - 1, arguments + 1);
  if (strcmp(first, "--version") == 0) {
    puts("tomte " TOMTE_VERSION);
  } else if (strcmp(first, "--help") != 0 && strcmp(first, "-h") != 0 &&
             strcmp(first, "help") != 0) {
    say("unknown verb %s; try `tomte --help`", first);
    return EXIT_USAGE;
  } else if (count > 2 && find_verb(arguments[2])) {
    print_help(find_verb(arguments[2]));
  } else {
    print_overview(stdout);
  }
  return EXIT_SUCCESS;
}
