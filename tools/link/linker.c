#include "link/linker.h"

#include "cuda/appendix.h"
#include "cuda/stack.h"
#include "link/assembly.h"
#include "link/ptx.h"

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

// A whole program's cubin does not show that a kernel recurses, but nvlink's does.
static size_t ask_nvlink_about_stack(const struct job *job, const char *image) {
  link_with_nvlink(job);
  struct contents linked = file_read(image);
  struct elf_image elf;
  if (!elf_open(&elf, linked.bytes, linked.size))
    give_up("nvlink has not made a cubin");
  return stack_bytes_to_reserve(&elf);
}

// False, with nothing done, unless the inputs are one module that ptxas can finish alone.
static bool link_whole(const struct job *job) {
  const char *image = words_value(job->command, "-o");
  if (!image || job->inputs.modules.count != 1 || job->inputs.has_more)
    return false;
  const struct assembly *module = job->inputs.modules.items;
  struct contents ptx = file_read(module->ptx);
  struct ptx_traits traits = ptx_examine(ptx.bytes);
  if (!traits.is_complete || traits.has_spare_arguments)
    return false;
  struct appendix_footer footer = {
      .ptx_size = traits.suits_later_gpus ? ptx.size + 1 : 0,
      .stack_bytes = traits.has_bounded_stack ? 0 : ask_nvlink_about_stack(job, image),
      .magic = APPENDIX_MAGIC};
  assemble_whole(job->ptxas, module);
  struct contents cubin = file_read(module->cubin);
  file_write(image, "w", cubin.bytes, cubin.size);
  file_write(image, "a", ptx.bytes, footer.ptx_size);
  file_write(image, "a", &footer, sizeof footer);
  return true;
}

static void make_image(const struct words *command, char *ptxas, char *linker) {
  struct job job = {command, find_inputs(command), ptxas, linker};
  if (!link_whole(&job))
    link_with_nvlink(&job);
}

void linker_run_for_clang_22(const struct words *command) {
  struct words wrapper = parent_command();
  make_image(command, toolkit_program(&wrapper, "ptxas"), toolkit_program(&wrapper, "nvlink"));
}

void linker_run_for_clang_19(const struct words *command) {
  make_image(command, toolkit_program(command, "ptxas"),
             new_text("%s/clang-nvlink-wrapper", dirname(parent_program())));
}
