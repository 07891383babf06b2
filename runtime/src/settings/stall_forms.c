// The forms of the settings that ask for a stall report.
#include "settings/forms.h"

#include "os/clock.h"
#include "settings/scan.h"

#include <inttypes.h>
#include <signal.h>

static const struct keyword off[] = {{"none", 0}, {"off", 0}, {"disabled", 0}, {0}};

// The digits after a decimal point, in thousandths. Any further ones are dropped.
static int scan_fraction(const char **text) {
  int thousandths = 0;
  for (int weight = 100; **text >= '0' && **text <= '9'; ++*text, weight /= 10)
    thousandths += weight * (**text - '0');
  return thousandths;
}

static bool read_timeout(const char *text, void *field) {
  static const struct keyword units[] = {{"ms", 1},    {"s", 1000},    {"min", 60000},
                                         {"m", 60000}, {"h", 3600000}, {0}};
  int whole = 0, thousandths = 0, milliseconds = 1000;
  if (!scan_keyword(&text, off, &whole)) {
    if (!scan_int(&text, 0, 1000000, &whole))
      return false;
    if (scan_symbol(&text, '.'))
      thousandths = scan_fraction(&text);
    (void)scan_keyword(&text, units, &milliseconds);
  }
  if (!scan_end(text))
    return false;
  *(int64_t *)field = ((int64_t)whole * 1000 + thousandths) * milliseconds * MICROSECOND;
  return true;
}

static void show_timeout(FILE *out, const void *field) {
  int64_t nanoseconds = *(const int64_t *)field;
  if (nanoseconds)
    fprintf(out, "%" PRId64 "ms", nanoseconds / MILLISECOND);
  else
    fputs(off->word, out);
}

const struct form form_stall_timeout = {read_timeout, show_timeout,
                                        .accepted = "a time such as 30, 0.5s or 10min, or none"};

// The program goes on after the report, so a signal that must end it is no choice.
static const struct keyword signals[] = {
    {"USR1", SIGUSR1},    {"USR2", SIGUSR2},    {"QUIT", SIGQUIT},
    {"HUP", SIGHUP},      {"SIGUSR1", SIGUSR1}, {"SIGUSR2", SIGUSR2},
    {"SIGQUIT", SIGQUIT}, {"SIGHUP", SIGHUP},   {0}};

static bool read_signal(const char *text, void *field) {
  int number = 0;
  bool known = scan_keyword(&text, off, &number) || scan_keyword(&text, signals, &number) ||
               (scan_int(&text, 0, SIGRTMAX, &number) &&
                (!number || number >= SIGRTMIN || keyword_for(signals, number)));
  if (!known || !scan_end(text))
    return false;
  *(int *)field = number;
  return true;
}

static void show_signal(FILE *out, const void *field) {
  int number = *(const int *)field;
  const char *name = keyword_for(number ? signals : off, number);
  if (name)
    fputs(name, out);
  else
    fprintf(out, "%d", number);
}

const struct form form_stall_signal = {
    read_signal, show_signal,
    .accepted = "USR1, USR2, QUIT, HUP, the number of a real-time signal, or none"};
