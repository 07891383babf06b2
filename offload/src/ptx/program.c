#include "ptx/program.h"

#include "base/basics.h"

#include <search.h>
#include <stdlib.h>

static int compare_symbols(const void *left, const void *right) {
  const struct ptx_symbol *a = left;
  const struct ptx_symbol *b = right;
  if (a->module != b->module)
    return (uintptr_t)a->module < (uintptr_t)b->module ? -1 : 1;
  return ptx_compare_tokens(a->name, b->name);
}

static struct ptx_symbol *find_in(const struct ptx_program *program,
                                  const struct ptx_module *module, struct ptx_token name) {
  struct ptx_symbol key = {.name = name, .module = module};
  void *node = tfind(&key, &program->symbols, compare_symbols);
  return node ? *(struct ptx_symbol **)node : NULL;
}

struct ptx_symbol *ptx_find(const struct ptx_program *program, const struct ptx_module *module,
                            struct ptx_token name) {
  return find_in(program, module, name) ?: find_in(program, NULL, name);
}

struct ptx_statement *ptx_function_definition(const struct ptx_symbol *symbol) {
  struct ptx_statement *found = NULL;
  for (struct ptx_statement *at = symbol ? symbol->statements : NULL; at; at = at->next_of_symbol) {
    if (at->is_definition && (found || !at->body))
      return NULL;
    found = at->is_definition ? at : found;
  }
  return found;
}

static bool is_linkage(struct ptx_token token) {
  return ptx_is(token, ".visible") || ptx_is(token, ".extern") || ptx_is(token, ".weak") ||
         ptx_is(token, ".common");
}

// These have no semicolon.
static bool is_directive(struct ptx_token token) {
  return ptx_is(token, ".version") || ptx_is(token, ".target") || ptx_is(token, ".address_size") ||
         ptx_is(token, ".file");
}

static const char *skip_directive(const char *unread) {
  for (struct ptx_token next; (next = ptx_peek_token(unread)).length && *next.text != '.';)
    ptx_next_token(&unread);
  return unread;
}

// The statement ends with a semicolon, or with the last brace of a body.
static const char *skip_statement(const char *unread, const char **body) {
  bool has_initializer = false;
  int depth = 0;
  for (struct ptx_token token; (token = ptx_next_token(&unread)).length;) {
    has_initializer |= !depth && *token.text == '=';
    if (*token.text == '{' && !depth++ && !has_initializer)
      *body = token.text;
    depth -= *token.text == '}';
    if (depth <= 0 && (*token.text == ';' || (*token.text == '}' && !has_initializer)))
      break;
  }
  return unread;
}

static void declare(struct ptx_program *program, struct ptx_statement *statement) {
  const char *unread = statement->text;
  struct ptx_token first = ptx_next_token(&unread);
  struct ptx_token kind = is_linkage(first) ? ptx_next_token(&unread) : first;
  bool is_code = ptx_is(kind, ".func") || ptx_is(kind, ".entry");
  bool is_variable = ptx_is(kind, ".global") || ptx_is(kind, ".const");
  if (!is_code && !is_variable && !ptx_is(kind, ".shared") && !ptx_is(kind, ".alias"))
    return;
  struct ptx_token name = ptx_read_name(&unread);
  if (!name.length || (statement->body && name.text > statement->body))
    return;
  const struct ptx_module *scope = is_linkage(first) ? NULL : statement->module;
  struct ptx_symbol *symbol = ptx_is(kind, ".alias") ? ptx_find(program, statement->module, name)
                                                     : find_in(program, scope, name);
  if (!symbol) {
    symbol = ARENA_NEW(&program->arena, struct ptx_symbol);
    symbol->name = ptx_token_of(arena_copy(&program->arena, name));
    symbol->module = scope;
    symbol->kind = ptx_is(kind, ".func") ? SYMBOL_FUNCTION
                   : is_code             ? SYMBOL_KERNEL
                   : is_variable         ? SYMBOL_VARIABLE
                                         : SYMBOL_OTHER;
    if (!tsearch(symbol, &program->symbols, compare_symbols))
      host_out_of_memory(sizeof *symbol);
  }
  statement->symbol = symbol;
  statement->name = name.text;
  statement->is_definition = is_code ? statement->body != NULL : !ptx_is(first, ".extern");
  statement->next_of_symbol = symbol->statements;
  symbol->statements = statement;
}

static void note_directive(struct ptx_statement *directive) {
  struct ptx_module *module = directive->module;
  const char *unread = directive->text;
  struct ptx_token name = ptx_next_token(&unread);
  const char *value = ptx_next_token(&unread).text;
  char *end;
  if (ptx_is(name, ".version")) {
    unsigned major = strtoul(value, &end, 10) % 100;
    module->version = (int)(10 * major + (*end == '.' ? strtoul(end + 1, NULL, 10) % 10 : 0));
  } else if (ptx_is(name, ".target") && ptx_starts(value, "sm_")) {
    module->architecture = (int)(strtoul(value + 3, &end, 10) % 1000);
    module->target = *end ? NULL : directive;
  }
}

static struct ptx_statement *read_statement(struct ptx_program *program, struct ptx_module *module,
                                            const char **unread) {
  struct ptx_token first = ptx_peek_token(*unread);
  const char *body = NULL;
  *unread = is_directive(first) ? skip_directive(first.text + first.length)
                                : skip_statement(first.text, &body);
  struct ptx_statement *statement = ARENA_NEW(&program->arena, struct ptx_statement);
  statement->module = module;
  statement->text =
      arena_copy(&program->arena, (struct ptx_token){first.text, *unread - first.text});
  statement->body = body ? statement->text + (body - first.text) : NULL;
  if (is_directive(first))
    note_directive(statement);
  else
    declare(program, statement);
  return statement;
}

void ptx_program_read(struct ptx_program *program, const char *modules, size_t size) {
  *program = (struct ptx_program){0};
  struct ptx_module **next_module = &program->modules;
  for (const char *end; (end = memchr(modules, '\0', size)); modules = end + 1) {
    size -= end + 1 - modules;
    struct ptx_module *module = *next_module = ARENA_NEW(&program->arena, struct ptx_module);
    next_module = &module->next;
    for (struct ptx_statement **next = &module->first; ptx_peek_token(modules).length;
         next = &(*next)->next)
      *next = read_statement(program, module, &modules);
  }
}

static void leave_to_arena(void *symbol) { (void)symbol; }

void ptx_program_free(struct ptx_program *program) {
  tdestroy(program->symbols, leave_to_arena);
  arena_free(&program->arena);
}

struct ptx_statement *ptx_add_after(struct ptx_program *program, struct ptx_statement *previous,
                                    const char *text) {
  struct ptx_statement *added = read_statement(program, previous->module, &text);
  added->next = previous->next;
  return previous->next = added;
}

void ptx_replace(struct ptx_program *program, struct ptx_statement *definition,
                 const char *parameters, const char *body) {
  const char *old = definition->text;
  const char *kept_end =
      parameters ? definition->name + definition->symbol->name.length : definition->body;
  definition->text =
      arena_format(&program->arena, "%.*s%s%s", (int)(kept_end - old), old, parameters ?: "", body);
  definition->name = definition->text + (definition->name - old);
  definition->body = strchr(definition->text, '\0') - strlen(body);
}

void ptx_require_architecture(struct ptx_program *program, struct ptx_module *module,
                              int architecture) {
  if (module->architecture >= architecture)
    return;
  module->architecture = architecture;
  module->target->text = arena_format(&program->arena, ".target sm_%d", architecture);
}

// Spares the search for registers, opcodes and punctuation.
static bool may_be_symbol(struct ptx_token token) {
  return ptx_is_word(token) && *token.text != '%' && !memchr(token.text, '.', token.length);
}

static void add_to_visit(struct ptx_symbol **to_visit, struct ptx_symbol *symbol) {
  if (!symbol || symbol->is_kept)
    return;
  symbol->is_kept = true;
  symbol->next_to_visit = *to_visit;
  *to_visit = symbol;
}

void ptx_keep(struct ptx_program *program, struct ptx_symbol *symbol) {
  struct ptx_symbol *to_visit = NULL;
  add_to_visit(&to_visit, symbol);
  while ((symbol = to_visit)) {
    to_visit = symbol->next_to_visit;
    for (const struct ptx_statement *at = symbol->statements; at; at = at->next_of_symbol) {
      const char *unread = at->is_definition ? at->name : "";
      for (struct ptx_token token; (token = ptx_next_token(&unread)).length;)
        if (may_be_symbol(token))
          add_to_visit(&to_visit, ptx_find(program, at->module, token));
    }
  }
}

static bool defines_what_is_kept(const struct ptx_module *module) {
  for (const struct ptx_statement *at = module->first; at; at = at->next)
    if (at->is_definition && at->symbol->is_kept)
      return true;
  return false;
}

// With NULL for `out` it only counts.
static size_t write_modules(const struct ptx_program *program, char *out) {
  size_t size = 0;
  for (const struct ptx_module *module = program->modules; module; module = module->next) {
    if (!defines_what_is_kept(module))
      continue;
    for (const struct ptx_statement *at = module->first; at; at = at->next) {
      if (at->symbol && !at->symbol->is_kept)
        continue;
      if (out)
        *stpcpy(out + size, at->text) = '\n';
      size += strlen(at->text) + 1;
    }
    size++;
  }
  return size;
}

char *ptx_program_write(const struct ptx_program *program, size_t *size) {
  *size = write_modules(program, NULL);
  char *text = host_allocate_zeroed(*size, 1);
  write_modules(program, text);
  return text;
}
