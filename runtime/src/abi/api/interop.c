// The interoperability routines. Only libomptarget makes interop objects, so without it every
// object is omp_interop_none.
#include "base/compiler.h"
#include "os/offload_library.h"

#include <omp.h>

// The compilers' headers disagree on the type of `ret_code`.
#ifdef __clang__
typedef int return_code;
#else
typedef omp_interop_rc_t return_code;
#endif

static int is_standard(omp_interop_property_t property) {
  return property >= omp_ipr_first && property < 0;
}

static void report_empty(omp_interop_property_t property, return_code *ret_code) {
  if (ret_code)
    *ret_code = is_standard(property) ? omp_irc_empty : omp_irc_out_of_range;
}

EXPORT int omp_get_num_interop_properties(omp_interop_t interop) {
  DEFER_TO_OFFLOAD(omp_get_num_interop_properties, interop);
  return 0;
}

EXPORT omp_intptr_t omp_get_interop_int(omp_interop_t interop, omp_interop_property_t property_id,
                                        return_code *ret_code) {
  DEFER_TO_OFFLOAD(omp_get_interop_int, interop, property_id, ret_code);
  report_empty(property_id, ret_code);
  return 0;
}

EXPORT void *omp_get_interop_ptr(omp_interop_t interop, omp_interop_property_t property_id,
                                 return_code *ret_code) {
  DEFER_TO_OFFLOAD(omp_get_interop_ptr, interop, property_id, ret_code);
  report_empty(property_id, ret_code);
  return NULL;
}

EXPORT const char *omp_get_interop_str(omp_interop_t interop, omp_interop_property_t property_id,
                                       return_code *ret_code) {
  DEFER_TO_OFFLOAD(omp_get_interop_str, interop, property_id, ret_code);
  report_empty(property_id, ret_code);
  return NULL;
}

EXPORT const char *omp_get_interop_name(omp_interop_t interop, omp_interop_property_t property_id) {
  DEFER_TO_OFFLOAD(omp_get_interop_name, interop, property_id);
  static const char *const names[] = {"fr_id",       "fr_name",        "vendor",
                                      "vendor_name", "device_num",     "platform",
                                      "device",      "device_context", "targetsync"};
  return is_standard(property_id) ? names[omp_ipr_fr_id - property_id] : NULL;
}

EXPORT const char *omp_get_interop_type_desc(omp_interop_t interop,
                                             omp_interop_property_t property_id) {
  DEFER_TO_OFFLOAD(omp_get_interop_type_desc, interop, property_id);
  return NULL;
}

EXPORT const char *omp_get_interop_rc_desc(omp_interop_t interop, omp_interop_rc_t ret_code) {
  DEFER_TO_OFFLOAD(omp_get_interop_rc_desc, interop, ret_code);
  static const char *const descriptions[] = {
      "the property has no value",      "success",
      "the object is omp_interop_none", "there is no such property",
      "the property is an integer",     "the property is a pointer",
      "the property is a string",       "another error"};
  int known = ret_code <= omp_irc_no_value && ret_code >= omp_irc_other;
  return known ? descriptions[omp_irc_no_value - ret_code] : NULL;
}
