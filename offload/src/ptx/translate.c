#include "ptx/translate.h"

#include "ptx/soft_stack.h"

static void translate_kernel(struct ptx_program *program, struct ptx_kernel *kernel) {
  const struct ptx_statement *entry =
      ptx_function_definition(ptx_find(program, NULL, ptx_token_of(kernel->name)));
  const char *region_name = arena_format(&program->arena, "%s$impl", kernel->name);
  struct ptx_symbol *region =
      entry ? ptx_find(program, entry->module, ptx_token_of(region_name)) : NULL;
  kernel->form = FORM_GCC;
  kernel->stack_bytes = soft_stack_bytes(program, region);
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
    translate_kernel(&program, &translation->kernels[index]);
  keep_what_host_can_reach(&program, translation);
  char *text = ptx_program_write(&program, size);
  ptx_program_free(&program);
  return text;
}
