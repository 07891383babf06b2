#include "ptx/translate.h"

#include "ptx/flatten.h"
#include "ptx/soft_stack.h"
#include "ptx/team.h"
#include "ptx/updates.h"

// What the rewrites need: shuffles that name their lanes, and atomic sums of doubles. gcc's code
// counts on a warp running in step, as it does for every target before sm_70.
enum { LEAST_VERSION = 60, LEAST_ARCHITECTURE = 60 };

static bool can_be_rewritten(const struct ptx_module *module) {
  return module->version >= LEAST_VERSION && module->target;
}

static void translate_kernel(struct ptx_program *program, const struct ptx_translation *translation,
                             struct ptx_kernel *kernel) {
  struct ptx_statement *entry =
      ptx_function_definition(ptx_find(program, NULL, ptx_token_of(kernel->name)));
  const char *region_name = arena_format(&program->arena, "%s$impl", kernel->name);
  struct ptx_symbol *region =
      entry ? ptx_find(program, entry->module, ptx_token_of(region_name)) : NULL;
  refusal refused = translation->ban;
  if (!refused && (!region || !can_be_rewritten(entry->module)))
    refused = "its PTX is of an old or unknown kind";
  if (!refused && flatten(program, entry, region, translation->multiprocessors, kernel))
    refused = team_rewrite(program, entry, region, kernel);
  if (!refused) {
    ptx_require_architecture(program, entry->module, LEAST_ARCHITECTURE);
    return;
  }
  kernel->form = FORM_GCC;
  kernel->stack_bytes = soft_stack_bytes(program, region);
  (void)snprintf(kernel->refusal, sizeof kernel->refusal, "%s", refused);
}

// The first module is the program's own.
static void shorten_swap_loops(struct ptx_program *program) {
  struct ptx_module *module = program->modules;
  if (!module || !can_be_rewritten(module))
    return;
  for (struct ptx_statement *at = module->first; at; at = at->next) {
    if (!at->body || !at->symbol || !at->symbol->is_kept || !strstr(at->body, ".cas."))
      continue;
    struct ptx_body *body = ptx_body_read(program, at);
    const char *text = body && updates_shorten_loops(body) ? ptx_body_write(body) : NULL;
    if (text) {
      ptx_replace(program, at, NULL, text);
      ptx_require_architecture(program, module, LEAST_ARCHITECTURE);
    }
  }
}

// The driver compiles all that it is given, and most of gcc's runtime is out of any kernel's reach.
static void keep_what_host_can_reach(struct ptx_program *program,
                                     const struct ptx_translation *translation) {
  for (const struct ptx_module *module = program->modules; module; module = module->next) {
    for (size_t index = 0; index < translation->variable_count; index++)
      ptx_keep(program, ptx_find(program, module, ptx_token_of(translation->variables[index])));
    for (const struct ptx_statement *at = module->first; at; at = at->next)
      if (at->symbol && (at->symbol->kind == SYMBOL_KERNEL || ptx_starts(at->name, "$offload_")))
        ptx_keep(program, at->symbol);
  }
}

char *ptx_translate(const char *modules, size_t *size, const struct ptx_translation *translation) {
  struct ptx_program program;
  ptx_program_read(&program, modules, *size);
  for (size_t index = 0; index < translation->kernel_count; index++)
    translate_kernel(&program, translation, &translation->kernels[index]);
  keep_what_host_can_reach(&program, translation);
  if (!translation->ban)
    shorten_swap_loops(&program);
  char *text = ptx_program_write(&program, size);
  ptx_program_free(&program);
  return text;
}
