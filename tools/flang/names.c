#include "flang/names.h"

#include "abi/clang/compiler.h"
#include "flang/map_lists.h"

#define UNKNOWN "unknown"

static LLVMValueRef name_at(const struct map_list *list, size_t index) {
  return LLVMGetAggregateElement(LLVMGetInitializer(list->names), index);
}

// flang 23 adds items for attachments, for the arrays of components and for the hidden parameter.
static bool is_whole_variable(const struct map_list *list, size_t index) {
  return !map_is_member(list, index) && !LLVMIsNull(name_at(list, index)) &&
         (LLVM_VERSION_MAJOR < 23 || map_type_at(list, index) & TYPE_PARAMETER);
}

static const struct target_region *find_target(const struct target_regions *targets,
                                               const struct map_list *list) {
  size_t parents = 0;
  for (size_t index = 0; index < list->count; index++)
    parents += is_whole_variable(list, index);
  const struct target_region *target = list->kernel ? hlfir_target_of(targets, list->kernel) : NULL;
  return target && target->mapped.count == parents ? target : NULL;
}

static LLVMValueRef new_string(LLVMModuleRef module, const char *text) {
  LLVMValueRef bytes = LLVMConstStringInContext2(context, text, strlen(text), false);
  LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(bytes), "");
  LLVMSetInitializer(global, bytes);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(global, true);
  LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
  return global;
}

// An array has no name of its own, and takes its descriptor's, which comes just before.
static void rewrite_list(const struct map_list *list, const struct target_region *target) {
  const char *name = UNKNOWN;
  for (size_t index = 0, parent = 0; index < list->count; index++) {
    LLVMValueRef old = name_at(list, index);
    if (LLVMIsNull(old))
      continue;
    size_t size;
    const char *text = LLVMGetAsString(LLVMGetInitializer(old), &size);
    // A place in an included file has another form, without the name.
    char *rest = new_text("%s", after_prefix(text, ";") ?: UNKNOWN ";" UNKNOWN ";0;0;;");
    const char *first = strsep(&rest, ";");
    const char *second = strsep(&rest, ";");
    const char *file = LLVM_VERSION_MAJOR < 23 ? first : second;
    const char *given = LLVM_VERSION_MAJOR < 23 ? second : first;
    if (is_whole_variable(list, index)) {
      name = target ? target->mapped.items[parent].name : "";
      name = *name ? name : UNKNOWN;
      parent++;
    }
    if (strcmp(given, UNKNOWN) != 0)
      name = given;
    map_set_element(list->names, index,
                    new_string(LLVMGetGlobalParent(old), new_text(";%s;%s;%s", name, file, rest)));
  }
}

void names_rewrite(LLVMModuleRef host, const struct target_regions *targets) {
  struct map_lists lists = map_lists_in(host);
  FOR_EACH(list, &lists) { rewrite_list(list, find_target(targets, list)); }
}

void names_set_source_file(LLVMModuleRef module, const char *file) {
  for (LLVMValueRef old = LLVMGetFirstGlobal(module); old; old = LLVMGetNextGlobal(old)) {
    LLVMValueRef bytes = LLVMGetInitializer(old);
    if (!bytes || !LLVMIsAConstantDataArray(bytes) || !LLVMIsConstantString(bytes) || *ir_name(old))
      continue;
    size_t size;
    const char *text = LLVMGetAsString(bytes, &size);
    const char *rest = after_prefix(new_text("%.*s", (int)size, text), ";FIRModule;");
    if (rest)
      LLVMReplaceAllUsesWith(old, new_string(module, new_text(";%s;%s", file, rest)));
  }
}
