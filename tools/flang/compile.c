#include "flang/compile.h"

#include "flang/aliases.h"
#include "flang/attachments.h"
#include "flang/counters.h"
#include "flang/descriptors.h"
#include "flang/elements.h"
#include "flang/kernels.h"
#include "flang/library.h"
#include "flang/names.h"
#include "flang/regions.h"
#include "flang/types.h"
#include "flang/unshare.h"
#include "flang/unused.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define ADD(command, ...)                                                                          \
  add_words(command, (char *[]){__VA_ARGS__}, COUNT_OF(((char *[]){__VA_ARGS__})))

static void add_words(struct words *command, char **words, size_t count) {
  for (size_t index = 0; index < count; index++)
    *APPEND(command) = words[index];
}

// Returns the path of a file in memory, which the programs that this one runs can open too.
static char *temporary_file(void) {
  int file = memfd_create("flang", 0);
  if (file < 0)
    give_up("cannot make a temporary file: %m");
  return new_text("/proc/self/fd/%d", file);
}

static bool is_action(const char *word) {
  return strcmp(word, "-S") == 0 || after_prefix(word, "-emit-");
}

// The options that say how to compile, without those that say what and into what.
static struct words options_of(const struct words *command) {
  struct words options = {0};
  for (size_t index = 0; index < command->count; index++)
    if (strcmp(command->items[index], "-x") == 0)
      index += 2; // the language and the input
    else if (strcmp(command->items[index], "-o") == 0 ||
             strcmp(command->items[index], "-mlink-builtin-bitcode") == 0)
      index++;
    else if (!is_action(command->items[index]) &&
             !after_prefix(command->items[index], "-save-temps"))
      *APPEND(&options) = command->items[index];
  return options;
}

static char *input_of(const struct words *command) { return command->items[command->count - 1]; }

static char *run_front_end(const struct words *command, struct words options) {
  char *output = temporary_file();
  ADD(&options, "-o", output, "-x", words_value(command, "-x"), input_of(command));
  run_tool(parent_program(), &options);
  return output;
}

// flang's own passes run at the level in the options, and none of LLVM's.
static LLVMModuleRef lower(const struct words *command, struct words options) {
  ADD(&options, "-emit-llvm-bc", "-mllvm", "-opt-bisect-limit=0", "-mllvm",
      "-opt-bisect-verbose=false");
  LLVMModuleRef module = ir_read(run_front_end(command, options), false);
  names_set_source_file(module, input_of(command));
  return module;
}

static struct target_regions read_targets(const struct words *command, struct words options) {
  ADD(&options, "-w", "-emit-hlfir", "-mmlir", "--mlir-print-debuginfo", "-mmlir",
      "--mlir-print-local-scope");
  return hlfir_read_targets(file_read(run_front_end(command, options)).bytes);
}

static bool has_debug_information(const struct words *command) {
  FOR_EACH(word, command) {
    if (after_prefix(*word, "-debug-info-kind="))
      return true;
  }
  return false;
}

static void drop_unused_maps(LLVMModuleRef host, const struct words *command) {
  struct unused_maps maps = unused_maps_find(host);
  if (!maps.count)
    return;
  struct words options = options_of(command);
  ADD(&options, "-w", "-fopenmp-is-target-device");
  unused_maps_drop(&maps, lower(command, options));
}

// The driver optimises the result later, when it has the device code to put into the object file.
static void compile_for_host(const struct words *command) {
  LLVMModuleRef module = lower(command, options_of(command));
  struct target_regions targets = {0};
  if (has_debug_information(command) && LLVMGetNamedFunction(module, "__tgt_target_kernel"))
    targets = read_targets(command, options_of(command));
  attachments_fold(module);
  drop_unused_maps(module, command);
  descriptors_mark_in_host(module);
  names_rewrite(module, &targets);
  ir_write(module, words_value(command, "-o"));
}

// The driver names the toolkit that it would use when asked for its version.
static char *find_libdevice(void) {
  struct words question = {0};
  ADD(&question, "flang", "-v");
  struct words driver = parent_command();
  FOR_EACH(word, &driver) {
    if (after_prefix(*word, "--cuda-path="))
      ADD(&question, *word);
  }
  char *answer = temporary_file();
  int messages = dup(STDERR_FILENO);
  int file = open(answer, O_WRONLY | O_CLOEXEC);
  if (messages < 0 || file < 0)
    give_up("cannot ask flang for its CUDA toolkit: %m");
  dup2(file, STDERR_FILENO);
  run_tool(parent_program(), &question);
  dup2(messages, STDERR_FILENO);
  static const char label[] = "Found CUDA installation: ";
  char *start = strstr(file_read(answer).bytes, label);
  char *end = start ? strstr(start, ", version") : NULL;
  if (!end)
    give_up("mathematical intrinsics need CUDA's libdevice, but flang finds no CUDA toolkit; put "
            "the toolkit's bin folder on PATH");
  *end = '\0';
  return new_text("%s/nvvm/libdevice/libdevice.10.bc", start + strlen(label));
}

enum target { HOST_DEVICE, NVPTX, AMDGCN };

static enum target target_of(const char *triple) {
  if (after_prefix(triple, "nvptx"))
    return NVPTX;
  return after_prefix(triple, "amdgcn") ? AMDGCN : HOST_DEVICE;
}

static struct words device_options(const struct words *command, enum target target) {
  struct words all = options_of(command);
  struct words options = {0};
  FOR_EACH(word, &all) {
    // Neither vendor's optimised link takes flang's debug information, and it cannot give lines
    // alone.
    if (target == HOST_DEVICE || !after_prefix(*word, "-debug-info-kind="))
      *APPEND(&options) = *word;
  }
  return options;
}

static LLVMModuleRef lower_for_device(const struct words *command, enum target target) {
  struct words options = device_options(command, target);
  // Unoptimised, flang calls its own library for most array intrinsics, which no device has.
  ADD(&options, "-O2");
  // The pass that follows C's calling convention stops at a complex number on this target.
  if (target == NVPTX)
    ADD(&options, "-mmlir", "--disable-target-rewrite");
  return lower(command, options);
}

static void rewrite_for_device(LLVMModuleRef module, const struct words *command,
                               enum target target, const char *library) {
  const char *host = words_value(command, "-fopenmp-host-ir-file-path");
  unshare_variables(module);
  if (target != HOST_DEVICE)
    kernels_undo_unchecked_spmd(module);
  if (target != HOST_DEVICE && LLVMGetNamedFunction(module, "__kmpc_target_init")) {
    struct target_regions targets = read_targets(command, device_options(command, target));
    aliases_label_parameters(module, &targets);
  }
  if (host)
    descriptors_take_as_parameters(module, ir_read(host, true));
  if (target == HOST_DEVICE)
    kernels_fork_teams(module);
  if (target != HOST_DEVICE)
    elements_mark_iterations(module);
  kernels_prepare_for_inlining(module);
  library_link(module, library);
  types_describe(module);
  ir_flatten(module);
  if (target == HOST_DEVICE && LLVM_VERSION_MAJOR >= 23)
    kernels_take_addresses(module);
  if (target != HOST_DEVICE) {
    counters_simplify(module, words_contain(command, "-fwrapv"));
    elements_keep_in_registers(module);
    aliases_mark_accesses(module);
    counters_widen(module);
    kernels_hide_routines(module);
    regions_rewrite(module);
    library_link(module, library);
  }
}

static _Noreturn void compile_for_device(const struct words *command, enum target target,
                                         const char *folder) {
  static const char *const libraries[] = {"host", "nvptx", "amdgcn"};
  struct words options = device_options(command, target);
  char *input = input_of(command);
  if (strcmp(words_value(command, "-x"), "ir") != 0) {
    LLVMModuleRef module = lower_for_device(command, target);
    rewrite_for_device(module, command, target, new_text("%s/%s.bc", folder, libraries[target]));
    if (target == AMDGCN)
      library_use_vendor_math(module, VENDOR_AMD);
    if (target == NVPTX && library_use_vendor_math(module, VENDOR_NVIDIA))
      ADD(&options, "-mlink-builtin-bitcode", find_libdevice());
    ir_write(module, input = temporary_file());
  }
  for (size_t index = 0; index < command->count; index++)
    if (strcmp(command->items[index], "-mlink-builtin-bitcode") == 0)
      add_words(&options, command->items + index, 2);
    else if (is_action(command->items[index]) && target != NVPTX)
      ADD(&options, command->items[index]);
  // flang has no -foffload-lto. Bitcode in place of PTX lets the link fold the runtime in.
  // Only the link sees that a region's variables are fixed, and so it unrolls loops better.
  if (target == NVPTX)
    ADD(&options, "-emit-llvm-bc", "-mllvm", "-unroll-runtime=false");
  if (target != HOST_DEVICE)
    ADD(&options, "-flto=full", "-mllvm", "-openmp-opt-disable-folding");
  ADD(&options, "-w", "-o", words_value(command, "-o"), "-x", "ir", input);
  become_tool(parent_program(), &options);
}

void tomte_flang_compile(const struct words *command, const char *folder) {
  const char *triple = words_value(command, "-triple");
  if (!triple || !words_value(command, "-o") || !words_value(command, "-x"))
    give_up("flang's front end needs a target, an input and an output");
  ir_start();
  if (words_contain(command, "-fopenmp-is-target-device"))
    compile_for_device(command, target_of(triple), folder);
  compile_for_host(command);
  // Nothing is freed, as the step is short.
  _Exit(EXIT_SUCCESS);
}
