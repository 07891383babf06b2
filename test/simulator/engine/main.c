// Takes over before libc starts the program, so that its constructors and destructors are simulated
// too. Each seed runs in a process of its own.
#include "contention.h"
#include "kernel.h"
#include "pthreads.h"
#include "report.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: %s [OPTIONS] [THE PROGRAM'S ARGUMENTS]\n"
    "  --cores N        up to 256 (2)\n"
    "  --cache-cores N  that share a last-level cache (8)\n"
    "  --node-cores N   in a NUMA node (64)\n"
    "  --near NS, --far NS, --remote NS\n"
    "                   a line's transfer within a cache, within a node, between nodes\n"
    "  --seed N         the first seed (1)\n"
    "  --seeds N        how many seeds to run (1)\n"
    "  --shake          delay threads at random, to find races\n"
    "  --lines N        report the N most contended fields\n"
    "  --every-poll     skip no idle spins: slow, and a check on the skipping\n";

typedef int main_function(int argc, char **argv, char **environment);
int __real___libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                             void *loader_fini, void *stack_end);

static struct {
  main_function *main;
  int argc;
  char **argv;
  void *loader_fini;
} program;

static uint64_t seed_count = 1;
static int report_rows;

static long number_up_to(long most) {
  char *end = NULL;
  long number = strtol(optarg, &end, 10);
  if (*end || number < 1 || number > most)
    report_failure("'%s' is not a number from 1 to %ld", optarg, most);
  return number;
}

static void read_option(int letter) {
  enum { SLOWEST_TRANSFER = 100000 };
  switch (letter) {
  case 'c':
    machine.cores = (int)number_up_to(MAX_CORES);
    break;
  case 'C':
    machine.cores_per_cache = (int)number_up_to(MAX_CORES);
    break;
  case 'N':
    machine.cores_per_node = (int)number_up_to(MAX_CORES);
    break;
  case SAME_CACHE:
  case SAME_NODE:
  case OTHER_NODE:
    machine.transfer[letter] = number_up_to(SLOWEST_TRANSFER) * NS;
    break;
  case 's':
    machine.seed = number_up_to(INT64_MAX);
    break;
  case 'S':
    seed_count = number_up_to(INT64_MAX);
    break;
  case 'k':
    machine.shakes = true;
    break;
  case 'l':
    report_rows = (int)number_up_to(INT16_MAX);
    contention_is_wanted = true;
    break;
  case 'p':
    machine.runs_polls = true;
    break;
  default:
    fprintf(letter == 'h' ? stdout : stderr, usage, program_invocation_short_name);
    exit(letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
  }
}

static void read_options(int argc, char **argv) {
  static const struct option options[] = {{"cores", required_argument, NULL, 'c'},
                                          {"cache-cores", required_argument, NULL, 'C'},
                                          {"node-cores", required_argument, NULL, 'N'},
                                          {"near", required_argument, NULL, SAME_CACHE},
                                          {"far", required_argument, NULL, SAME_NODE},
                                          {"remote", required_argument, NULL, OTHER_NODE},
                                          {"seed", required_argument, NULL, 's'},
                                          {"seeds", required_argument, NULL, 'S'},
                                          {"shake", no_argument, NULL, 'k'},
                                          {"lines", required_argument, NULL, 'l'},
                                          {"every-poll", no_argument, NULL, 'p'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  for (int letter = 0; (letter = getopt_long(argc, argv, "+", options, NULL)) != -1;)
    read_option(letter);
  if (machine.cores_per_node % machine.cores_per_cache != 0)
    report_failure("a node of %d cores cannot be made of caches of %d", machine.cores_per_node,
                   machine.cores_per_cache);
}

uint64_t simulated_seed(void) { return machine.seed; }

void simulated_stop(void) {
  if (contention_is_wanted)
    contention_print(report_rows);
  fflush(NULL);
  _Exit(EXIT_SUCCESS);
}

// The program sees its name and what follows the options.
static int call_main(int argc, char **argv, char **environment) {
  argv[optind - 1] = argv[0];
  int status = program.main(argc - (optind - 1), argv + optind - 1, environment);
  if (contention_is_wanted)
    contention_print(report_rows);
  return status;
}

static void *start_program(void *unused) {
  __real___libc_start_main(call_main, program.argc, program.argv, NULL, NULL, program.loader_fini,
                           NULL);
  return unused;
}

static _Noreturn void simulate(void) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  machine_start();
  heap_start();
  caches_start();
  kernel_boot(pthreads_prepare(start_program, NULL, 0));
}

// A later option overrides an earlier one.
static void print_replay(int argc, char **argv) {
  fputs("replay with:", stderr);
  for (char **variable = environ; *variable; variable++)
    if (strstr(*variable, "OMP_") == *variable || strstr(*variable, "TOMTE_") == *variable)
      fprintf(stderr, " %s", *variable);
  for (int i = 0; i <= argc; i++) {
    if (i == optind)
      fprintf(stderr, " --seed %lu --seeds 1", machine.seed);
    if (i < argc)
      fprintf(stderr, " %s", argv[i]);
  }
  fputc('\n', stderr);
}

int __wrap___libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                             void *loader_fini) {
  (void)init, (void)fini;
  program = (typeof(program)){main, argc, argv, loader_fini};
  read_options(argc, argv);
  for (; seed_count > 0; seed_count--, machine.seed++) {
    pid_t child = fork();
    if (child == 0)
      simulate();
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
      report_failure("cannot run a process: %m");
    if (WIFSIGNALED(status))
      fprintf(stderr, "simulator: the program died: %s\n", strsignal(WTERMSIG(status)));
    if (status != 0) {
      print_replay(argc, argv);
      _Exit(EXIT_FAILURE);
    }
  }
  _Exit(EXIT_SUCCESS);
}
