#include "link/linker.h"

#include "cuda/appendix.h"
#include "cuda/stack.h"
#include "link/assembly.h"
#include "link/calls.h"
#include "link/kernels.h"
#include "link/registers.h"
#include "link/stack_warning.h"

#include <ctype.h>
#include <libgen.h>
#include <string.h>

struct inputs {
  LIST(struct assembly) modules;
  bool has_more; // cubins, libraries or options that only nvlink can deal with
};

struct job {
  const struct words *command;
  struct inputs inputs;
  char *ptxas, *linker;
};

static bool is_one_of(const char *word, const char *const *choices) {
  while (*choices && strcmp(word, *choices) != 0)
    choices++;
  return *choices != NULL;
}

static struct inputs find_inputs(const struct words *command) {
  static const char *const with_value[] = {"-o", "-arch", "--arch", "-L", NULL};
  static const char *const alone[] = {"-v", "-g", "--suppress-stack-size-warning", NULL};
  struct inputs inputs = {0};
  for (size_t index = 1; index < command->count; index++) {
    const char *word = command->items[index];
    struct assembly module;
    if (is_one_of(word, with_value))
      index++;
    else if (assembly_find(word, &module))
      *APPEND(&inputs.modules) = module;
    else if (!is_one_of(word, alone) && !after_prefix(word, "-L") &&
             !after_prefix(word, "--cuda-path="))
      inputs.has_more = true;
  }
  return inputs;
}

// Looks where clang-nvlink-wrapper would: in the toolkit that clang has found, and then on PATH.
// The option that leads to this program comes after clang's own.
static char *toolkit_program(const struct words *wrapper_command, char *name) {
  FOR_EACH(word, wrapper_command) {
    const char *toolkit = after_prefix(*word, "--cuda-path=");
    if (!toolkit)
      continue;
    char *path = new_text("%s/bin/%s", toolkit, name);
    char *file = realpath(path, NULL);
    if (file && strcmp(basename(file), LINK_STEP_NAME) != 0)
      return path;
  }
  return name;
}

static void link_with_nvlink(const struct job *job) {
  FOR_EACH(module, &job->inputs.modules) { assemble_for_nvlink(job->ptxas, module); }
  run_tool(job->linker, job->command);
}

// The image must be nvlink's, since a whole program's cubin does not show that a kernel recurses.
static size_t stack_to_reserve(const char *image, bool has_alloca) {
  struct contents linked = file_read(image);
  struct elf_image elf;
  if (!elf_open(&elf, linked.bytes, linked.size))
    give_up("nvlink has not made a cubin");
  return stack_bytes_to_reserve(&elf, has_alloca);
}

// Unoptimised regions are called with spare arguments. Without -c, ptxas leaves their frames out of
// the stack. See offload/device/src/gpu/call_graph_nvptx.c.
static bool can_be_whole(const struct module *module) {
  return calls_are_complete(module) && !strstr(module->text, "tomte_admit_spare_arguments");
}

// NULL if it is for a debugger, or has instructions of one architecture or family, such as sm_90a.
static const char *ptx_for_later_gpus(const struct job *job, const char *ptx) {
  struct module *module = ptx_read(ptx);
  if (!module->target.length || module->is_for_debugger)
    return NULL;
  if (isdigit((unsigned char)module->target.text[module->target.length - 1]))
    return ptx;
  char *plain = new_text("%.*s", (int)module->target.length - 1, module->target.text);
  ptx_replace(module, module->target, plain);
  ptx = ptx_edited_text(module);
  return assembles_for(job->ptxas, job->inputs.modules.items, ptx, plain) ? ptx : NULL;
}

// Returns the PTX that it has assembled in the end.
static char *link_whole(const struct job *job, const char *image, char *ptx) {
  const struct assembly *assembly = job->inputs.modules.items;
  assembly_replace_ptx(assembly, ptx);
  assemble_whole(job->ptxas, assembly);
  struct contents cubin = file_read(assembly->cubin);
  char *limited = registers_are_many(cubin) ? registers_limit(job->ptxas, assembly, ptx) : NULL;
  if (limited) {
    assembly_replace_ptx(assembly, limited);
    assemble_whole(job->ptxas, assembly);
    cubin = file_read(assembly->cubin);
  }
  file_write(image, "w", cubin.bytes, cubin.size);
  return limited ?: ptx;
}

static void link_one_module(const struct job *job, const char *image) {
  const struct assembly *assembly = job->inputs.modules.items;
  struct module *module = ptx_read(file_read(assembly->ptx).bytes);
  bool is_whole = can_be_whole(module);
  struct appendix_footer footer = {.needs_linking = !is_whole, .magic = APPENDIX_MAGIC};
  if (is_whole && !calls_have_bounded_stack(module)) {
    link_with_nvlink(job);
    footer.stack_bytes = stack_to_reserve(image, calls_use_alloca(module));
  }
  char *ptx = kernels_improve(module->text, is_whole);
  if (is_whole) {
    ptx = link_whole(job, image, ptx);
  } else {
    assembly_replace_ptx(assembly, ptx);
    link_with_nvlink(job);
    footer.stack_bytes = stack_to_reserve(image, calls_use_alloca(module));
  }
  const char *kept = ptx_for_later_gpus(job, ptx);
  footer.ptx_size = kept ? strlen(kept) + 1 : 0;
  file_write(image, "a", kept ?: "", footer.ptx_size);
  file_write(image, "a", &footer, sizeof footer);
  assembly_replace_ptx(assembly, ptx); // for --save-temps
}

static void link_several_inputs(const struct job *job, const char *image) {
  bool has_alloca = false;
  FOR_EACH(assembly, &job->inputs.modules) {
    const char *ptx = file_read(assembly->ptx).bytes;
    has_alloca |= calls_use_alloca(ptx_read(ptx));
    assembly_replace_ptx(assembly, kernels_improve(ptx, false));
  }
  link_with_nvlink(job);
  if (!image || !has_alloca)
    return;
  struct appendix_footer footer = {.stack_bytes = stack_to_reserve(image, true),
                                   .magic = APPENDIX_MAGIC};
  file_write(image, "a", &footer, sizeof footer);
}

static void make_image(const struct words *command, char *ptxas, char *linker) {
  struct job job = {command, find_inputs(command), ptxas, linker};
  const char *image = words_value(command, "-o");
  FOR_EACH(assembly, &job.inputs.modules) { stack_warning_print(assembly); }
  if (image && job.inputs.modules.count == 1 && !job.inputs.has_more)
    link_one_module(&job, image);
  else
    link_several_inputs(&job, image);
}

void linker_run_as_nvlink(const struct words *command) {
  struct words wrapper = parent_command();
  make_image(command, toolkit_program(&wrapper, "ptxas"), toolkit_program(&wrapper, "nvlink"));
}

void linker_run_as_wrapper(const struct words *command) {
  make_image(command, toolkit_program(command, "ptxas"),
             new_text("%s/clang-nvlink-wrapper", dirname(parent_program())));
}
