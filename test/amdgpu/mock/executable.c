#include "executable.h"

#include <string.h>

struct reader {
  bool is_alive;
  const void *bytes;
  size_t size;
  int executables;
};

static struct executable *executables;

static struct reader *reader_of(hsa_code_object_reader_t handle) {
  struct reader *reader = (struct reader *)handle.handle;
  REQUIRE(reader && reader->is_alive, "%#lx is not a live code object reader", handle.handle);
  return reader;
}

static struct executable *executable_of(hsa_executable_t handle) {
  struct executable *executable = (struct executable *)handle.handle;
  REQUIRE(executable && executable->is_alive, "%#lx is not a live executable", handle.handle);
  return executable;
}

hsa_status_t
hsa_code_object_reader_create_from_memory(const void *code_object, size_t size,
                                          hsa_code_object_reader_t *code_object_reader) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  REQUIRE(code_object && size > 0, "a code object reader needs bytes");
  struct reader *reader = new_record(sizeof *reader);
  *reader = (struct reader){true, code_object, size, 0};
  code_object_reader->handle = (uint64_t)reader;
  mock.counts.readers++;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader) {
  ENTER();
  struct reader *reader = reader_of(code_object_reader);
  REQUIRE(reader->executables == 0, "a code object reader is destroyed before its executable");
  reader->is_alive = false;
  mock.counts.readers--;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_executable_create_alt(hsa_profile_t profile,
                          hsa_default_float_rounding_mode_t default_float_rounding_mode,
                          const char *options, hsa_executable_t *executable) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  REQUIRE(default_float_rounding_mode != HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
          "an executable must round to nearest or to zero");
  (void)options;
  struct executable *created = new_record(sizeof *created);
  *created = (struct executable){.is_alive = true, .profile = profile, .next = executables};
  executable->handle = (uint64_t)(executables = created);
  mock.counts.executables++;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t code_object_reader,
                                                   const char *options,
                                                   hsa_loaded_code_object_t *loaded_code_object) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  struct executable *loading = executable_of(executable);
  struct reader *reader = reader_of(code_object_reader);
  const struct agent *gpu = agent_of(agent);
  REQUIRE(!loading->is_frozen, "the executable is frozen");
  REQUIRE(loading->profile == HSA_PROFILE_BASE, "the executable's profile is not the agent's");
  REQUIRE(!loading->reader && !options && !loaded_code_object,
          "second code objects, options and loaded handles are not modelled");
  hsa_status_t status = code_object_load(&loading->code, gpu, reader->bytes, reader->size);
  if (status != HSA_STATUS_SUCCESS)
    return status;
  loading->gpu = gpu;
  loading->reader = reader;
  reader->executables++;
  loading->twin = twin_load(gpu->bit, reader->bytes, reader->size);
  for (size_t index = 0; index < loading->code.symbol_count; index++) {
    struct symbol *symbol = &loading->code.symbols[index];
    void *stand_in = twin_find(&loading->twin, symbol->name);
    if (stand_in)
      symbol->address = stand_in;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  (void)options;
  REQUIRE(!executable_of(executable)->is_frozen, "the executable is frozen");
  REQUIRE(!mock.has_faulted, "freezing waits for earlier copies, which a fault may hold up");
  executable_of(executable)->is_frozen = true;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  ENTER();
  struct executable *destroyed = executable_of(executable);
  REQUIRE(destroyed->dispatches == 0, "an executable is destroyed while its kernels are in flight");
  if (destroyed->reader) {
    destroyed->reader->executables--;
    code_object_unload(&destroyed->code);
    twin_unload(&destroyed->twin);
  }
  destroyed->is_alive = false;
  mock.counts.executables--;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *symbol_name,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *symbol) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  const struct executable *searched = executable_of(executable);
  REQUIRE(searched->is_frozen, "symbols have no addresses until the executable is frozen");
  REQUIRE(agent && agent_of(*agent) == searched->gpu, "the symbol is asked for another agent");
  for (size_t index = 0; index < searched->code.symbol_count; index++)
    if (strcmp(searched->code.symbols[index].name, symbol_name) == 0) {
      symbol->handle = (uint64_t)&searched->code.symbols[index];
      return HSA_STATUS_SUCCESS;
    }
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                                            hsa_executable_symbol_info_t attribute, void *value) {
  ENTER_OR_FAIL(HSA_STATUS_ERROR);
  const struct symbol *symbol = (const struct symbol *)executable_symbol.handle;
  if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_TYPE)
    return ANSWER(hsa_symbol_kind_t,
                  symbol->is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
  REQUIRE(attribute == (symbol->is_kernel ? HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT
                                          : HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS),
          "attribute %d of %s is undefined, or not modelled", attribute, symbol->name);
  return ANSWER(uint64_t, (uint64_t)symbol->address);
}

const struct symbol *kernel_of(const struct agent *gpu, uint64_t kernel_object,
                               struct executable **owner) {
  for (*owner = executables; *owner; *owner = (*owner)->next)
    for (size_t index = 0; (*owner)->gpu == gpu && index < (*owner)->code.symbol_count; index++) {
      const struct symbol *symbol = &(*owner)->code.symbols[index];
      if (symbol->is_kernel && (uint64_t)symbol->address == kernel_object)
        return symbol;
    }
  breach("%#lx is not a kernel that is loaded on GPU %d", kernel_object, gpu->number);
}
