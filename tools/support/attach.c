#include "support/attach.h"

#include "support/basics.h"

ompt_set_callback_t attach_set_callback;

static const void *(*get_body)(void);

const void *attach_construct_code(const void *return_address) {
  const char *body = get_body ? get_body() : NULL;
  return body ? body + 1 : return_address;
}

static int initialize(ompt_function_lookup_t lookup, UNUSED int initial_device,
                      UNUSED ompt_data_t *data) {
  attach_set_callback = LOOK_UP(lookup, ompt_set_callback);
  get_body = (const void *(*)(void))lookup("tomte_get_body");
  tool_initialize(lookup);
  return 1;
}

static void finalize(UNUSED ompt_data_t *data) { tool_finalize(); }

ompt_start_tool_result_t *ompt_start_tool(UNUSED unsigned int omp_version,
                                          UNUSED const char *runtime_version) {
  static ompt_start_tool_result_t result = {initialize, finalize, ompt_data_none};
  return &result;
}
