// Reads just enough of PTX's grammar to split it into declarations and statements. What is
// malformed is for ptxas to report.
#include "link/ptx.h"

#include "device_abi.h"

#include <assert.h>
#include <search.h>

bool ptx_begins(struct ptx_token token, const char *prefix) {
  return token.length >= strlen(prefix) && memcmp(token.text, prefix, strlen(prefix)) == 0;
}

bool ptx_match(struct ptx_token left, struct ptx_token right) {
  return left.length && ptx_compare_tokens(left, right) == 0;
}

struct ptx_token ptx_find(struct ptx_token token, const char *text) {
  const char *found = token.length ? memmem(token.text, token.length, text, strlen(text)) : NULL;
  return (struct ptx_token){found, found ? strlen(text) : 0};
}

static struct ptx_token from_to(struct ptx_token first, struct ptx_token last) {
  return (struct ptx_token){first.text, last.text + last.length - first.text};
}

struct reader {
  struct module *module;
  const char *unread;
};

static struct ptx_token next_token(struct reader *reader) {
  return ptx_next_token(&reader->unread);
}

static bool skip(struct reader *reader, char wanted) {
  bool is_next = *ptx_skip_blanks_and_comments(reader->unread) == wanted;
  if (is_next)
    next_token(reader);
  return is_next;
}

static int compare_names(const void *left, const void *right) {
  return ptx_compare_tokens(((const struct function *)left)->name,
                            ((const struct function *)right)->name);
}

static struct function *find_function(struct module *module, struct ptx_token name) {
  void *node = tfind(&(struct function){.name = name}, &module->by_name, compare_names);
  return node ? *(struct function **)node : NULL;
}

static struct function *declare_function(struct module *module, struct ptx_token name) {
  struct function *function = find_function(module, name);
  if (function)
    return function;
  function = *APPEND(&module->functions) = NEW(struct function);
  function->name = name;
  if (!tsearch(function, &module->by_name, compare_names))
    give_up("out of memory");
  return function;
}

// An upper bound, with padding, for the variable whose declaration comes next. 0 for an array
// without a size, which in shared memory is the block whose size a launch gives.
static size_t variable_bytes(const char *declaration) {
  enum { WIDEST = 16 };
  struct ptx_token text = {declaration, strcspn(declaration, ";")};
  struct ptx_token bracket = ptx_find(text, "[");
  size_t count = bracket.length ? strtoul(bracket.text + 1, NULL, 10) : 1;
  bool is_of_bytes = ptx_find(text, ".b8").length || ptx_find(text, ".u8").length;
  return count ? count * (is_of_bytes ? 1 : WIDEST) + WIDEST : 0;
}

static void read_operands(struct reader *reader, struct statement *statement) {
  size_t index = 0;
  int depth = 0;
  struct ptx_token token;
  while ((token = next_token(reader)).length && !ptx_is(token, ";")) {
    depth += (strchr("([{", *token.text) != NULL) - (strchr(")]}", *token.text) != NULL);
    if (!depth && ptx_is(token, ",")) {
      index++;
    } else if (index < MOST_OPERANDS) {
      struct ptx_token *operand = &statement->operands[index];
      *operand = from_to(operand->length ? *operand : token, token);
    }
  }
}

static void read_statement(struct reader *reader, struct function *function, struct ptx_token first,
                           bool is_in_block) {
  struct statement statement = {.operation = first, .is_in_block = is_in_block};
  if (ptx_is(first, "@")) {
    skip(reader, '!');
    statement.guard = next_token(reader);
    statement.operation = next_token(reader);
  }
  if (ptx_is(statement.operation, "call") || ptx_begins(statement.operation, "call.")) {
    const char *ahead = reader->unread;
    struct function *callee = find_function(reader->module, ptx_read_name(&ahead));
    *APPEND(&function->callees) = callee;
  }
  function->has_alloca |= ptx_begins(statement.operation, "alloca.");
  if (ptx_is(first, ".shared"))
    function->shared_bytes += variable_bytes(reader->unread);
  statement.is_label = !ptx_starts(reader->unread, "::") && skip(reader, ':');
  if (!statement.is_label)
    read_operands(reader, &statement);
  statement.whole = (struct ptx_token){first.text, reader->unread - first.text};
  *APPEND(&function->statements) = statement;
}

static void read_body(struct reader *reader, struct function *function, struct ptx_token brace) {
  struct ptx_token token = brace;
  for (int depth = 1; depth && (token = next_token(reader)).length;) {
    if (ptx_is(token, ".loc")) // it has no semicolon
      reader->unread = strchrnul(reader->unread, '\n');
    else if (strchr("{}", *token.text))
      depth += ptx_is(token, "{") ? 1 : -1;
    else if (!ptx_is(token, ";"))
      read_statement(reader, function, token, depth > 1);
  }
  function->is_defined = true;
  function->body = from_to(brace, token);
}

static struct ptx_token through_next_token(struct reader *reader, struct ptx_token first) {
  struct ptx_token last = next_token(reader);
  return (struct ptx_token){first.text, last.text + last.length - first.text};
}

static struct function *read_function(struct reader *reader) {
  struct function *function = declare_function(reader->module, ptx_read_name(&reader->unread));
  struct ptx_token token;
  while ((token = next_token(reader)).length && !ptx_is(token, ";") && !ptx_is(token, "{"))
    if (ptx_is(token, ".maxntid"))
      function->max_threads = next_token(reader);
    else if (ptx_is(token, ".maxnreg"))
      function->has_register_limit = true;
    else if (ptx_is(token, ".minnctapersm"))
      function->least_teams = through_next_token(reader, token);
  if (ptx_is(token, "{"))
    read_body(reader, function, token);
  return function;
}

static void read_alias(struct reader *reader) {
  struct function *alias = declare_function(reader->module, ptx_read_name(&reader->unread));
  struct function *original = find_function(reader->module, ptx_read_name(&reader->unread));
  alias->is_defined = true;
  *APPEND(&alias->callees) = original;
}

// "TYPE NAME_kernel_environment[COUNT] = {FIRST", where the name has just been read.
static void read_if_environment(struct reader *reader, struct ptx_token type,
                                struct ptx_token name) {
  size_t suffix = strlen(KERNEL_ENVIRONMENT_SUFFIX);
  if (name.length <= suffix || !ptx_begins(type, ".") ||
      memcmp(name.text + name.length - suffix, KERNEL_ENVIRONMENT_SUFFIX, suffix) != 0)
    return;
  if (!(skip(reader, '[') && next_token(reader).length && skip(reader, ']') && skip(reader, '=') &&
        skip(reader, '{')))
    return;
  name.length -= suffix;
  struct function *kernel = declare_function(reader->module, name);
  kernel->environment = next_token(reader);
  kernel->environment_unit = strtoul(type.text + strlen(".u"), NULL, 10) / 8;
}

struct module *ptx_read(const char *text) {
  struct module *module = NEW(struct module);
  module->text = text;
  struct reader reader = {module, text};
  struct ptx_token previous = {0};
  for (struct ptx_token token; (token = next_token(&reader)).length; previous = token) {
    if (ptx_is(token, ".target")) {
      module->target = next_token(&reader);
      module->is_for_debugger = skip(&reader, ',');
    } else if (ptx_is(token, ".func") || ptx_is(token, ".entry")) {
      read_function(&reader)->is_kernel = ptx_is(token, ".entry");
    } else if (ptx_is(token, ".alias")) {
      read_alias(&reader);
    } else if (ptx_is(token, ".shared") && !variable_bytes(reader.unread)) {
      module->has_dynamic_shared = true;
    } else if (ptx_is(previous, ".extern")) {
      module->has_extern_variables = true;
    } else if (ptx_is(token, ".shared")) {
      module->shared_bytes += variable_bytes(reader.unread);
    } else {
      read_if_environment(&reader, previous, token);
    }
  }
  return module;
}

void ptx_replace(struct module *module, struct ptx_token old, const char *text) {
  struct edit edit = {old, text, module->edits.count};
  *APPEND(&module->edits) = edit;
}

void ptx_insert_before(struct module *module, struct ptx_token place, const char *text) {
  ptx_replace(module, (struct ptx_token){place.text, 0}, text);
}

void ptx_insert_after(struct module *module, struct ptx_token place, const char *text) {
  ptx_replace(module, (struct ptx_token){place.text + place.length, 0}, text);
}

// At one place, insertions come in the order of their making, and before a replacement.
static int compare_edits(const void *left, const void *right) {
  const struct edit *a = left;
  const struct edit *b = right;
  return compare_numbers(a->old.text - b->old.text, 0)
             ?: compare_numbers((int64_t)a->old.length, (int64_t)b->old.length)
                    ?: compare_numbers((int64_t)a->order, (int64_t)b->order);
}

char *ptx_edited_part(struct module *module, struct ptx_token part) {
  SORT(&module->edits, compare_edits);
  size_t size = part.length + 1;
  FOR_EACH(edit, &module->edits) { size += strlen(edit->text); }
  char *text = allocate(size);
  char *end = text;
  const char *uncopied = part.text;
  FOR_EACH(edit, &module->edits) {
    assert(edit->old.text >= uncopied);
    end = stpcpy(mempcpy(end, uncopied, edit->old.text - uncopied), edit->text);
    uncopied = edit->old.text + edit->old.length;
  }
  memcpy(end, uncopied, part.text + part.length - uncopied);
  return text;
}

char *ptx_edited_text(struct module *module) {
  return ptx_edited_part(module, ptx_token_of(module->text));
}
