// OMP_ALLOCATOR: a predefined allocator, or a memory space with traits.
#include "settings/forms.h"

#include "settings/scan.h"
#include "settings/settings.h"

#include <inttypes.h>
#include <omp.h>

#define NAMED(constant) {#constant, constant}
#define KEY(name) {#name, omp_atk_##name}
#define VALUE(name) {#name, omp_atv_##name}

static const struct keyword allocators[] = {NAMED(omp_default_mem_alloc),
                                            NAMED(omp_large_cap_mem_alloc),
                                            NAMED(omp_const_mem_alloc),
                                            NAMED(omp_high_bw_mem_alloc),
                                            NAMED(omp_low_lat_mem_alloc),
                                            NAMED(omp_cgroup_mem_alloc),
                                            NAMED(omp_pteam_mem_alloc),
                                            NAMED(omp_thread_mem_alloc),
                                            NAMED(ompx_gnu_pinned_mem_alloc),
                                            NAMED(ompx_gnu_managed_mem_alloc),
                                            {0}};

static const struct keyword spaces[] = {NAMED(omp_default_mem_space),
                                        NAMED(omp_large_cap_mem_space),
                                        NAMED(omp_const_mem_space),
                                        NAMED(omp_high_bw_mem_space),
                                        NAMED(omp_low_lat_mem_space),
                                        NAMED(ompx_gnu_managed_mem_space),
                                        {0}};

static const struct keyword keys[] = {KEY(sync_hint), KEY(alignment), KEY(access),
                                      KEY(pool_size), KEY(fallback),  KEY(fb_data),
                                      KEY(pinned),    KEY(partition), {0}};

// NULL for the traits that are sizes.
static const struct keyword *values_of(int key) {
  static const struct keyword hints[] = {
      VALUE(contended), VALUE(uncontended), VALUE(serialized), VALUE(private), {0}};
  static const struct keyword accesses[] = {
      VALUE(all), VALUE(cgroup), VALUE(pteam), VALUE(thread), {0}};
  static const struct keyword fallbacks[] = {
      VALUE(default_mem_fb), VALUE(null_fb), VALUE(abort_fb), VALUE(allocator_fb), {0}};
  static const struct keyword truths[] = {{"true", omp_atv_true}, {"false", omp_atv_false}, {0}};
  static const struct keyword partitions[] = {
      VALUE(environment), VALUE(nearest), VALUE(blocked), VALUE(interleaved), {0}};
  static const struct keyword *const values[ENVIRONMENT_TRAITS + 1] = {
      [omp_atk_sync_hint] = hints,    [omp_atk_access] = accesses,
      [omp_atk_fallback] = fallbacks, [omp_atk_fb_data] = allocators,
      [omp_atk_pinned] = truths,      [omp_atk_partition] = partitions};
  return values[key];
}

static bool scan_trait(const char **text, struct allocator_request *request) {
  int key;
  if (!scan_keyword(text, keys, &key) || !scan_symbol(text, '='))
    return false;
  int word;
  int64_t value;
  if (values_of(key)) {
    if (!scan_keyword(text, values_of(key), &word))
      return false;
    value = word;
  } else if (!scan_bytes(text, 1, &value) || value == 0 ||
             (key == omp_atk_alignment && (value & (value - 1)) != 0)) {
    return false;
  }
  request->values[key - 1] = value;
  return true;
}

static bool read_allocator(const char *text, void *field) {
  struct settings *into = field;
  int handle;
  if (scan_keyword(&text, allocators, &handle)) {
    if (!scan_end(text))
      return false;
    into->initial_icvs.default_allocator = handle;
    return true;
  }

  struct allocator_request request;
  for (int trait = 0; trait < ENVIRONMENT_TRAITS; trait++)
    request.values[trait] = omp_atv_default;
  if (!scan_keyword(&text, spaces, &request.space))
    return false;
  for (char separator = ':'; scan_symbol(&text, separator); separator = ',')
    if (!scan_trait(&text, &request))
      return false;
  if (!scan_end(text) || (request.values[omp_atk_fallback - 1] == omp_atv_allocator_fb &&
                          request.values[omp_atk_fb_data - 1] == omp_atv_default))
    return false;
  into->allocator = request;
  into->initial_icvs.default_allocator = ENVIRONMENT_ALLOCATOR;
  return true;
}

static void show_allocator(FILE *out, const void *field) {
  const struct settings *from = field;
  if (from->initial_icvs.default_allocator != ENVIRONMENT_ALLOCATOR) {
    fputs(keyword_for(allocators, (int)from->initial_icvs.default_allocator), out);
    return;
  }
  fputs(keyword_for(spaces, from->allocator.space), out);
  char separator = ':';
  for (int key = 1; key <= ENVIRONMENT_TRAITS; key++) {
    uintptr_t value = from->allocator.values[key - 1];
    if (value == omp_atv_default)
      continue;
    fprintf(out, "%c%s=", separator, keyword_for(keys, key));
    if (values_of(key))
      fputs(keyword_for(values_of(key), (int)value), out);
    else
      fprintf(out, "%" PRIuPTR, value);
    separator = ',';
  }
}

const struct form form_allocator = {
    read_allocator, show_allocator,
    .accepted = "a predefined allocator such as omp_default_mem_alloc, or a memory space with "
                "traits such as omp_default_mem_space:alignment=64,pinned=true"};
