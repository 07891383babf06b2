// The lines that matter look like these:
//
//   fir.global @_QMmEg {omp.declare_target = ...} : ...
//     %3 = fir.alloca ...
//     %4:2 = hlfir.declare %3(%2) {fortran_attrs = #fir.var_attrs<target>, uniq_name = "_QFEa"} :
//     ... %7 = omp.map.info var_ptr(...) ... members(%6 : [0] : ...) -> ... {name = "a"} loc(...)
//     omp.target map_entries(%7 -> %arg4, %6 -> %arg5 : ...) {
//       %9:2 = hlfir.declare %arg4(%8) {uniq_name = "_QFEa"} : ...
//     } loc("file":19:9)
#include "flang/hlfir.h"

#include <search.h>

// What is known by the name of a value, such as %7, or of a variable, such as _QFEa. Each function
// numbers its values anew, so a definition replaces what was known.
struct fact {
  const char *key;
  // Of a value.
  bool is_storage;
  const char *mapped_name; // NULL unless it is a map entry
  bool is_member;          // or an attachment
  // Of a variable.
  bool may_overlap, is_declare_target;
};

struct reader {
  void *facts; // a tsearch tree
  struct target_regions targets;
  size_t open_indent; // of a target region whose end is still to come, or 0
};

static int compare_keys(const void *left, const void *right) {
  return strcmp(((const struct fact *)left)->key, ((const struct fact *)right)->key);
}

static struct fact *fact_about(struct reader *reader, const char *key) {
  struct fact *fresh = NEW(struct fact);
  fresh->key = key;
  return *(struct fact **)tsearch(fresh, &reader->facts, compare_keys);
}

static char *text_between(const char *line, const char *start, const char *end) {
  const char *text = strstr(line, start);
  const char *stop = text ? strstr(text += strlen(start), end) : NULL;
  return new_text("%.*s", stop ? (int)(stop - text) : 0, stop ? text : "");
}

static char *first_word(const char *text) {
  return new_text("%.*s", (int)strcspn(text, " ("), text);
}

static void read_map_entry(struct reader *reader, struct fact *entry, const char *line) {
  char *members = text_between(line, " members(", " :");
  for (char *value; (value = strsep(&members, ", "));)
    fact_about(reader, value)->is_member = true;
  entry->mapped_name = text_between(line, "name = \"", "\"");
  entry->is_member = strstr(line, " map_clauses(attach") != NULL;
}

// Until the whole file has been read, `separate_name` is the region's argument, and then the name
// of the variable that is declared on that.
static void read_clause(struct reader *reader, const char *line, const char *clause,
                        struct target_items *items) {
  char *pairs = text_between(line, clause, " :");
  for (char *pair; (pair = strsep(&pairs, ",")) && *pair;) {
    const struct fact *entry = fact_about(reader, first_word(pair + strspn(pair, " ")));
    if (entry->mapped_name && !entry->is_member)
      *APPEND(items) =
          (struct target_item){.name = entry->mapped_name, .separate_name = strrchr(pair, ' ') + 1};
  }
}

static void name_argument(struct target_items *items, const char *argument, const char *name) {
  FOR_EACH(item, items) {
    if (strcmp(item->separate_name, argument) == 0)
      item->separate_name = name;
  }
}

// An associate name and an equivalence are declared on a piece of another variable. They may have
// the unique name of a third, so one such declaration counts against all of that name.
static void read_declaration(struct reader *reader, const char *operands) {
  char *name = text_between(operands, "uniq_name = \"", "\"");
  char *attributes = text_between(operands, "#fir.var_attrs<", ">");
  char *memory = first_word(operands);
  bool is_own = after_prefix(memory, "%arg") || fact_about(reader, memory)->is_storage ||
                strstr(operands, " dummy_scope ") || strstr(attributes, "host_assoc");
  if (!is_own || strstr(attributes, "pointer") || strstr(attributes, "target") ||
      strstr(attributes, "volatile") || strstr(operands, " storage(") ||
      strstr(operands, "!fir.type<") || strstr(operands, "!fir.class<"))
    fact_about(reader, name)->may_overlap = true;
  if (!reader->open_indent)
    return;
  struct target_region *target = &reader->targets.items[reader->targets.count - 1];
  name_argument(&target->mapped, memory, name);
  name_argument(&target->with_device_address, memory, name);
}

static void read_definition(struct reader *reader, const char *line) {
  struct fact *value = fact_about(reader, first_word(line));
  const char *operation = after_prefix(line + strlen(value->key), " = ") ?: "";
  *value = (struct fact){.key = value->key,
                         .is_storage = after_prefix(operation, "fir.alloca ") ||
                                       after_prefix(operation, "fir.address_of(")};
  if (after_prefix(operation, "omp.map.info "))
    read_map_entry(reader, value, line);
  else if (after_prefix(operation, "hlfir.declare "))
    read_declaration(reader, after_prefix(operation, "hlfir.declare "));
}

static void read_line(struct reader *reader, const char *line, size_t indent) {
  if (*line == '%') {
    read_definition(reader, line);
  } else if (after_prefix(line, "fir.global ") && strstr(line, "omp.declare_target")) {
    fact_about(reader, first_word(strchr(line, '@') + 1))->is_declare_target = true;
  } else if (after_prefix(line, "omp.target ")) {
    struct target_region target = {0};
    read_clause(reader, line, " map_entries(", &target.mapped);
    read_clause(reader, line, " has_device_addr(", &target.with_device_address);
    *APPEND(&reader->targets) = target;
    reader->open_indent = indent;
  } else if (*line == '}' && indent && indent == reader->open_indent) {
    reader->targets.items[reader->targets.count - 1].line =
        strtoul(text_between(line, "\":", ":"), NULL, 10);
    reader->open_indent = 0;
  }
}

static void finish_items(struct reader *reader, struct target_items *items) {
  FOR_EACH(item, items) {
    const struct fact *variable = fact_about(reader, item->separate_name);
    item->is_declare_target = variable->is_declare_target;
    if (*item->separate_name == '%' || variable->may_overlap)
      item->separate_name = NULL;
  }
}

struct target_regions hlfir_read_targets(char *text) {
  struct reader reader = {0};
  for (char *line; (line = strsep(&text, "\n"));) {
    size_t indent = strspn(line, " ");
    read_line(&reader, line + indent, indent);
  }
  FOR_EACH(target, &reader.targets) {
    finish_items(&reader, &target->mapped);
    finish_items(&reader, &target->with_device_address);
  }
  return reader.targets;
}

const struct target_region *hlfir_target_of(const struct target_regions *targets,
                                            const char *kernel) {
  const struct target_region *found = NULL;
  FOR_EACH(target, targets) {
    if (!has_suffix(kernel, new_text("_l%u", target->line)))
      continue;
    if (found)
      return NULL;
    found = target;
  }
  return found;
}
