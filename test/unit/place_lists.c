// Places on a pretend machine: 2 sockets of 4 cores of 2 threads, with a cache for each pair of
// cores. As on Intel's servers, cores alternate between sockets and siblings are 8 apart.
#include "fake_files.h"
#include "settings/forms.h"
#include "settings/settings.h"

enum { CPUS = 16 };

static void build_machine(void) {
  static const char *const sockets[] = {"0,2,4,6,8,10,12,14", "1,3,5,7,9,11,13,15"};
  static const char *const caches[] = {"0,2,8,10", "1,3,9,11", "4,6,12,14", "5,7,13,15"};
  for (int cpu = 0; cpu < CPUS; cpu++) {
    int core = cpu % 8;
    char siblings[32];
    snprintf(siblings, sizeof siblings, "%d,%d", core, core + 8);
#define CPU "big/sys/devices/system/cpu/cpu%d/"
    put_file(siblings, CPU "topology/thread_siblings_list", cpu);
    put_file(sockets[cpu % 2], CPU "topology/core_siblings_list", cpu);
    put_file(siblings, CPU "cache/index2/shared_cpu_list", cpu);
    put_file(caches[core / 4 * 2 + core % 2], CPU "cache/index3/shared_cpu_list", cpu);
  }
  put_file("0-1", "big/sys/devices/system/node/online");
  for (int node = 0; node < 2; node++)
    put_file(sockets[node], "big/sys/devices/system/node/node%d/cpulist", node);
}

static const char *root = "big";
static struct cpu_mask allowed = {.words = {0xffff}};

static void expect(const struct form *form, const char *text, const char *want) {
  struct settings read = {0};
  char got[1024] = "refused";
  if (form->read(text, &read)) {
    struct place_list list = {0};
    place_list_build(&list, &read.places, &allowed, root);
    got[0] = '\0';
    FILE *out = fmemopen(got, sizeof got, "w");
    place_list_print(out, &list);
    fclose(out);
    place_list_clear(&list);
    place_list_clear(&read.places.listed);
  }
  if (strcmp(got, want) != 0)
    fprintf(stderr, "%s gives %s\n", text, got);
  CHECK(strcmp(got, want) == 0);
}

static void abstract_names(void) {
  expect(&form_places, "threads(5)", "{0},{8},{2},{10},{4}");
  expect(&form_places, "Cores", "{0,8},{2,10},{4,12},{6,14},{1,9},{3,11},{5,13},{7,15}");
  expect(&form_places, "cores ( 2 : 4 )", "{0,8},{1,9}");
  expect(&form_places, "ll_caches(2)", "{0,2,8,10},{1,3,9,11}");
  expect(&form_places, "numa_domains", "{0,2,4,6,8,10,12,14},{1,3,5,7,9,11,13,15}");
  expect(&form_places, "sockets(1)", "{0,2,4,6,8,10,12,14}");
}

static void explicit_lists(void) {
  expect(&form_places, "{0,1}, {2:2}", "{0:2},{2:2}");
  expect(&form_places, "{0:4}:3:4", "{0:4},{4:4},{8:4}");
  expect(&form_places, "{7:2:-2}:2:-1", "{5,7},{4,6}");
  expect(&form_places, "3,1:2", "{3},{1},{2}");
  expect(&form_places, "{0:4,!2}", "{0:2,3}");
  expect(&form_places, "{0}:3,!{1}", "{0},{2}");
  expect(&form_places, "{14:4},{20}", "{14:2}");
  static const char *const bad[] = {"",          "{}",       "{0",     "{0},",
                                    "{0}:0",     "{0}:2:-1", "{8192}", "cores(0)",
                                    "cores,{0}", "0:8192,0", "!{0}",   "{99999999999999999999}"};
  for (size_t index = 0; index < sizeof bad / sizeof *bad; index++)
    expect(&form_places, bad[index], "refused");
  expect(&form_cpu_affinity, "0 3,1-2 4-9:4", "{0},{3},{1},{2},{4},{8}");
  expect(&form_cpu_affinity, "3-1", "refused");
}

static unsigned long share(int index, int count) {
  struct cpu_mask cpus = allowed;
  place_list_keep_share(&cpus, index, count, root);
  return cpus.words[0];
}

static void shares_of_ranks(void) {
  CHECK_EQUAL(share(1, 2), 0xaaaa); // a socket
  CHECK_EQUAL(share(1, 8), 0x0404); // a core
  CHECK_EQUAL(share(0, 3) ^ share(1, 3) ^ share(2, 3), 0xffff);
  CHECK_EQUAL(share(3, 32), 0x0100);
}

static void kmp_affinity(void) {
  allowed.words[0] = 0x0f0f;
  expect(&form_kmp_affinity, "granularity=fine,compact", "{0},{8},{2},{10},{1},{9},{3},{11}");
  expect(&form_kmp_affinity, "granularity=fine,compact,1,0", "{0},{2},{1},{3},{8},{10},{9},{11}");
  expect(&form_kmp_affinity, "granularity=fine,compact,0,1", "{2},{10},{1},{9},{3},{11},{0},{8}");
  expect(&form_kmp_affinity, "scatter,granularity=thread", "{0},{1},{2},{3},{8},{9},{10},{11}");
  expect(&form_kmp_affinity, "compact", "{0,8},{0,8},{2,10},{2,10},{1,9},{1,9},{3,11},{3,11}");
  expect(&form_kmp_affinity, "granularity=fine,proclist=[3,0-1,{2,8}],explicit",
         "{3},{0},{1},{2,8}");
  expect(&form_kmp_affinity, "disabled", "");
  expect(&form_kmp_affinity, "explicit", "refused");
  expect(&form_kmp_affinity, "tight", "refused");
}

static void without_sysfs(void) {
  root = "missing";
  allowed.words[0] = 0xb;
  expect(&form_places, "cores", "{0},{1},{3}");
  expect(&form_places, "sockets", "{0:2,3}");
}

int main(void) {
  build_machine();
  abstract_names();
  explicit_lists();
  shares_of_ranks();
  kmp_affinity();
  without_sysfs();
}
