#include "flang/names.h"

#include "abi/clang/compiler.h"
#include "flang/map_lists.h"

#define UNKNOWN "unknown"

// ---- Reading HLFIR ----------------------------------------------------------------------------
//
//   %7 = omp.map.info var_ptr(...) ... members(%6 : [0] : ...) -> ... {name = "a"} loc(...)
//   omp.target map_entries(%7 -> %arg4, %6 -> %arg5 : ...) {
//   } loc("file":19:9)

struct map_entry {
  char *value, *name;
  bool is_member; // or an attachment
};

struct target {
  LIST(char *) names; // of the items that are not members
  unsigned line;
};

struct hlfir {
  LIST(struct map_entry) entries;
  LIST(struct target) targets;
  size_t open_indent; // of a target region whose end is still to come, or 0
};

static char *text_between(const char *line, const char *start, const char *end) {
  const char *text = strstr(line, start);
  const char *stop = text ? strstr(text += strlen(start), end) : NULL;
  return stop ? strndup(text, stop - text) : new_text("%s", "");
}

// Each function numbers its values anew, so the latest entry with that number is the right one.
static struct map_entry *find_entry(const struct hlfir *hlfir, const char *value) {
  for (size_t index = hlfir->entries.count; index-- > 0;)
    if (strcmp(hlfir->entries.items[index].value, value) == 0)
      return &hlfir->entries.items[index];
  return NULL;
}

static void read_entry(struct hlfir *hlfir, const char *line) {
  char *members = text_between(line, " members(", " :");
  for (char *value; (value = strsep(&members, ", "));)
    if (find_entry(hlfir, value))
      find_entry(hlfir, value)->is_member = true;
  *APPEND(&hlfir->entries) =
      (struct map_entry){.value = strndup(line, strcspn(line, " ")),
                         .name = text_between(line, "name = \"", "\""),
                         .is_member = strstr(line, " map_clauses(attach") != NULL};
}

static void read_target(struct hlfir *hlfir, const char *line) {
  struct target target = {0};
  char *values = text_between(line, " map_entries(", " :");
  for (char *value; (value = strsep(&values, ", "));)
    if (find_entry(hlfir, value) && !find_entry(hlfir, value)->is_member)
      *APPEND(&target.names) = find_entry(hlfir, value)->name;
  *APPEND(&hlfir->targets) = target;
}

static struct hlfir read_hlfir(char *text) {
  struct hlfir hlfir = {0};
  for (char *line; (line = strsep(&text, "\n"));) {
    size_t indent = strspn(line, " ");
    line += indent;
    if (*line == '%' && strstr(line, " = omp.map.info ")) {
      read_entry(&hlfir, line);
    } else if (after_prefix(line, "omp.target ")) {
      read_target(&hlfir, line);
      hlfir.open_indent = indent;
    } else if (*line == '}' && indent && indent == hlfir.open_indent) {
      hlfir.targets.items[hlfir.targets.count - 1].line =
          strtoul(text_between(line, "\":", ":"), NULL, 10);
      hlfir.open_indent = 0;
    }
  }
  return hlfir;
}

static LLVMValueRef name_at(const struct map_list *list, size_t index) {
  return LLVMGetAggregateElement(LLVMGetInitializer(list->names), index);
}

// flang 23 adds items for attachments, for the arrays of components and for the hidden parameter.
static bool is_whole_variable(const struct map_list *list, size_t index) {
  return !map_is_member(list, index) && !LLVMIsNull(name_at(list, index)) &&
         (LLVM_VERSION_MAJOR < 23 || map_type_at(list, index) & TYPE_PARAMETER);
}

// A kernel's name ends in _l and its line. Lines of included files may coincide, and then nothing
// says which region is meant.
static const struct target *find_target(const struct hlfir *hlfir, const struct map_list *list) {
  size_t parents = 0;
  for (size_t index = 0; index < list->count; index++)
    parents += is_whole_variable(list, index);
  const struct target *found = NULL;
  FOR_EACH(target, &hlfir->targets) {
    if (target->names.count != parents ||
        strcmp(strrchr(list->kernel, '_'), new_text("_l%u", target->line)) != 0)
      continue;
    if (found)
      return NULL;
    found = target;
  }
  return found;
}

// ---- Rewriting --------------------------------------------------------------------------------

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
static void rewrite_list(const struct map_list *list, const struct target *target) {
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
      name = target && *target->names.items[parent] ? target->names.items[parent] : UNKNOWN;
      parent++;
    }
    if (strcmp(given, UNKNOWN) != 0)
      name = given;
    map_set_element(list->names, index,
                    new_string(LLVMGetGlobalParent(old), new_text(";%s;%s;%s", name, file, rest)));
  }
}

void names_rewrite(LLVMModuleRef host, char *hlfir) {
  struct hlfir source = read_hlfir(hlfir);
  struct map_lists lists = map_lists_in(host);
  FOR_EACH(list, &lists) { rewrite_list(list, list->kernel ? find_target(&source, list) : NULL); }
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
