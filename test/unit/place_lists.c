// Places and hardware subsets on pretend machines. Most use one with 2 sockets of 4 cores of 2
// threads, with a cache for each pair of cores. As on Intel's servers, cores alternate between
// sockets and siblings are 8 apart.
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

static void compare(const char *text, const char *got, const char *want) {
  if (strcmp(got, want) != 0)
    fprintf(stderr, "%s gives %s\n", text, got);
  CHECK(strcmp(got, want) == 0);
}

static void expect(const struct form *form, const char *text, const char *want) {
  struct settings read = {0};
  char got[1024] = "refused";
  if (form->read(text, &read)) {
    struct place_list list = {0};
    place_request_build(&list, &read.places, &allowed, root);
    got[0] = '\0';
    FILE *out = fmemopen(got, sizeof got, "w");
    place_list_print(out, &list);
    fclose(out);
    place_list_clear(&list);
    place_list_clear(&read.places.listed);
  }
  compare(text, got, want);
}

static void abstract_names(void) {
  expect(&form_places, "threads(5)", "{0},{8},{2},{10},{4}");
  expect(&form_places, "Cores", "{0,8},{2,10},{4,12},{6,14},{1,9},{3,11},{5,13},{7,15}");
  expect(&form_places, "cores ( 2 : 4 )", "{0,8},{1,9}");
  expect(&form_places, "ll_caches(2)", "{0,2,8,10},{1,3,9,11}");
  expect(&form_places, "numa_domains", "{0,2,4,6,8,10,12,14},{1,3,5,7,9,11,13,15}");
  expect(&form_places, "cores:intel_atom", "");
  expect(&form_places, "threads:eff0", "refused");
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
  place_request_keep_share(&cpus, index, count, root);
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
  expect(&form_kmp_affinity, "granularity=fine,compact,0,1", "{8},{2},{10},{1},{9},{3},{11},{0}");
  expect(&form_kmp_affinity, "granularity=fine,logical,1", "{2},{10},{1},{9},{3},{11},{0},{8}");
  expect(&form_kmp_affinity, "granularity=fine,physical,1", "{1},{3},{8},{10},{9},{11},{0},{2}");
  expect(&form_kmp_affinity, "noduplicates,scatter,0,1,", "{1,9},{2,10},{3,11},{0,8}");
  expect(&form_kmp_affinity, "nodups,gran=package,compact", "{0,2,8,10},{1,3,9,11}");
  expect(&form_kmp_affinity, "nodups,granularity=tile,compact", "{0,8},{2,10},{1,9},{3,11}");
  expect(&form_kmp_affinity, "nowarnings,norespect,reset,balanced", "{0,8},{2,10},{1,9},{3,11}");
  expect(&form_kmp_affinity, "proclist=[{0,1},3-1:-2]", "{0:2,8:2},{3,11},{1,9}");
  expect(&form_kmp_affinity, "proclist=[0],compact", "refused");
  expect(&form_kmp_affinity, "scatter,granularity=thread", "{0},{1},{2},{3},{8},{9},{10},{11}");
  expect(&form_kmp_affinity, "compact", "{0,8},{0,8},{2,10},{2,10},{1,9},{1,9},{3,11},{3,11}");
  expect(&form_kmp_affinity, "granularity=fine,proclist=[3,0-1,{2,8}],explicit",
         "{3},{0},{1},{2,8}");
  expect(&form_kmp_affinity, "disabled", "");
  expect(&form_kmp_affinity, "explicit", "refused");
  expect(&form_kmp_affinity, "tight", "refused");
}

static void expect_subset(const char *text, const char *want) {
  struct hardware_subset subset;
  struct cpu_mask cpus = allowed;
  char got[1024] = "refused";
  if (form_subset.read(text, &subset)) {
    FILE *out = fmemopen(got, sizeof got, "w");
    if (hardware_subset_apply(&subset, &cpus, root))
      cpu_mask_print(out, &cpus, CPUS_AS_RANGES);
    else
      fputs(cpu_mask_equals(&cpus, &allowed) ? "too few" : "changed", out);
    fclose(out);
  }
  compare(text, got, want);
}

static void subsets(void) {
  expect_subset("1t", "0-7");
  expect_subset("2c@1,1t@1", "10-13");
  expect_subset("1s@1,*c@2", "5,7,13,15");
  expect_subset(" 1 Thread , 1 Socket ", "0,2,4,6");
  expect_subset("s,c,t", "0-15");
  expect_subset("1ll@1,1c", "4-5,12-13");
  expect_subset(":5c", "0-2,4,6,8-10,12,14");
  expect_subset(":3t@2", "2,4,10");
  expect_subset("1sx2co1x2t", "2,4,10,12");
  expect_subset("1s@0x1c", "0,8");
  expect_subset("2C,1T,1O", "2-5");
  static const char *const too_many[] = {"5c", "3s", "2c@3", "*t@2", "1c:intel_core"};
  for (size_t index = 0; index < sizeof too_many / sizeof *too_many; index++)
    expect_subset(too_many[index], "too few");
  static const char *const bad[] = {"",    "4",  "0c",    "-1c",     "1c,1c",           "1c,",
                                    "1c@", "1q", "9000c", "1t:eff0", "1c&1c:intel_atom"};
  for (size_t index = 0; index < sizeof bad / sizeof *bad; index++)
    expect_subset(bad[index], "refused");
  allowed.words[0] = 0xfcfc;
  expect_subset("1c", "2-3,10-11");
}

// The CPUs of `cores` cores from a multiple of that many. A core's second thread is `siblings` on.
static const char *run_of(int cpu, int cores, int siblings) {
  static char list[64];
  int first = cpu % siblings / cores * cores;
  snprintf(list, sizeof list, "%d-%d,%d-%d", first, first + cores - 1, first + siblings,
           first + siblings + cores - 1);
  return list;
}

static void allow_first(int count) {
  cpu_mask_clear(&allowed);
  for (int cpu = 0; cpu < count; cpu++)
    cpu_mask_add(&allowed, cpu);
}

// 2 sockets of 2 dies of 2 NUMA domains of 2 L3 caches of 8 cores of 2 threads.
static void server(void) {
  enum { CORES = 128 };
  root = "server";
  allow_first(2 * CORES);
#define SERVER "server/sys/devices/system/"
  for (int cpu = 0; cpu < 2 * CORES; cpu++) {
    put_file(run_of(cpu, 64, CORES), SERVER "cpu/cpu%d/topology/core_siblings_list", cpu);
    put_file(run_of(cpu, 32, CORES), SERVER "cpu/cpu%d/topology/die_cpus_list", cpu);
    put_file(run_of(cpu, 1, CORES), SERVER "cpu/cpu%d/topology/thread_siblings_list", cpu);
    put_file("3", SERVER "cpu/cpu%d/cache/index3/level", cpu);
    put_file(run_of(cpu, 8, CORES), SERVER "cpu/cpu%d/cache/index3/shared_cpu_list", cpu);
  }
  put_file("0-7", SERVER "node/online");
  for (int node = 0; node < 8; node++)
    put_file(run_of(node * 16, 16, CORES), SERVER "node/node%d/cpulist", node);

  expect_subset("1t", "0-127");
  expect_subset("20c@4,1t", "4-23,68-87");
  expect_subset("1s,1d@1,1n@1,1L3@1,2c,1t@1", "184-185");
  expect_subset("1numa_domain,1t", "0-15,64-79");
  expect_subset("1s@1,*n,1c,1t", "64,80,96,112");
  expect_subset("1s,3l3_cache,1c", "0,8,16,128,136,144");
  expect_subset("1n,17c", "too few");
  expect(&form_places, "dies(2:3)", "{0:32,128:32},{96:32,224:32}");
  expect(&form_places, "l3_caches(1)", "{0:8,128:8}");
  expect(&form_places, "threads(3:127)", "{0},{191},{127}");
}

// 2 fast cores of 2 threads, then 2 modules of 4 efficient cores that share an L2 cache.
static void hybrid(void) {
  static const char *const modules[] = {"0-1", "2-3", "4-7", "4-7", "8-11", "8-11"};
  root = "hybrid";
  allow_first(12);
#define HYBRID "hybrid/sys/devices/"
  for (int cpu = 0; cpu < 12; cpu++) {
    put_file(modules[cpu / 2], HYBRID "system/cpu/cpu%d/topology/cluster_cpus_list", cpu);
    put_file("2", HYBRID "system/cpu/cpu%d/cache/index2/level", cpu);
    put_file(modules[cpu / 2], HYBRID "system/cpu/cpu%d/cache/index2/shared_cpu_list", cpu);
    put_file("0-11", HYBRID "system/cpu/cpu%d/cache/index3/shared_cpu_list", cpu);
    if (cpu < 4)
      put_file(modules[cpu / 2], HYBRID "system/cpu/cpu%d/topology/thread_siblings_list", cpu);
  }
  put_file("0-3", HYBRID "cpu_core/cpus");
  put_file("4-11", HYBRID "cpu_atom/cpus");

  expect_subset("3c:intel_atom,1c:intel_core", "0-1,4-6");
  expect_subset("2c:eff0@1&*c@1:eff1,1t", "2,5-6");
  expect_subset("3c:intel_core", "too few");
  expect_subset("2ti@2,1c", "4,8");
  expect(&form_places, "cores:intel_core", "{0:2},{2:2}");
  expect(&form_places, "core_types", "{0:4},{4:8}");
  expect(&form_places, "modules", "{0:2},{2:2},{4:4},{8:4}");
}

// The kernel's list for a socket of alternate CPUs is far longer than one read.
static void largest_machine(void) {
  static char list[MAX_CPUS * 3];
  root = "largest";
  allow_first(MAX_CPUS);
  for (int socket = 0; socket < 2; socket++) {
    for (int cpu = socket, length = 0; cpu < MAX_CPUS; cpu += 2)
      length += snprintf(list + length, sizeof list - length, cpu > 1 ? ",%d" : "%d", cpu);
    put_file(list, "largest/sys/devices/system/cpu/cpu%d/topology/core_siblings_list", socket);
  }
  expect_subset("2c@4094", "8188-8191");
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
  subsets();
  kmp_affinity();
  without_sysfs();
  server();
  hybrid();
  largest_machine();
}
