#include "link/arithmetic.h"

#include "link/flow.h"

#include <search.h>

static int compare_variables(const void *left, const void *right) {
  return ptx_compare_tokens(((const struct variable *)left)->name,
                            ((const struct variable *)right)->name);
}

struct variable *arithmetic_variable(struct arithmetic *arithmetic, struct ptx_token name) {
  struct variable wanted = {.name = name, .number = arithmetic->variable_count};
  void *node = tfind(&wanted, &arithmetic->by_name, compare_variables);
  if (node)
    return *(struct variable **)node;
  struct variable *variable = NEW(struct variable);
  *variable = wanted;
  arithmetic->variable_count++;
  if (!tsearch(variable, &arithmetic->by_name, compare_variables))
    give_up("out of memory");
  return variable;
}

// What is no plain integer, such as 0f3F800000 or an expression, is a variable that nothing writes.
static struct operand read_operand(struct arithmetic *arithmetic, struct ptx_token text) {
  if (!text.length)
    return (struct operand){0};
  char *end;
  uint64_t number = strtoull(text.text, &end, 0);
  if (end == text.text + text.length)
    return (struct operand){.constant = (int64_t)number};
  return (struct operand){.variable = arithmetic_variable(arithmetic, text)};
}

// An instruction's name is a stem such as "mul.wide", and then a type such as ".s32".
struct name {
  struct ptx_token stem;
  char kind; // b, u, s or f
  unsigned bits;
};

static struct name split_type(struct ptx_token text) {
  const char *dot = text.length ? memrchr(text.text, '.', text.length) : NULL;
  char *end = NULL;
  unsigned bits = dot && dot[1] && strchr("busf", dot[1]) ? strtoul(dot + 2, &end, 10) : 0;
  if (!bits || end != text.text + text.length)
    return (struct name){.stem = text};
  return (struct name){{text.text, dot - text.text}, dot[1], bits};
}

static bool is_integer(struct name name) {
  return name.bits && name.bits <= 64 && name.kind != 'f';
}

static enum operation operation_named(struct name name) {
  static const struct {
    const char *stem;
    enum operation operation;
  } known[] = {
      {"mov", OPERATION_COPY},
      {"cvta.to.global", OPERATION_COPY},
      {"cvta.global", OPERATION_COPY},
      {"add", OPERATION_ADD},
      {"sub", OPERATION_SUBTRACT},
      {"neg", OPERATION_SUBTRACT},
      {"mul.lo", OPERATION_MULTIPLY},
      {"mul.wide", OPERATION_MULTIPLY},
      {"mad.lo", OPERATION_MULTIPLY},
      {"mad.wide", OPERATION_MULTIPLY},
      {"mul.hi", OPERATION_HIGH_HALF},
      {"div", OPERATION_DIVIDE},
      {"rem", OPERATION_REMAINDER},
      {"shl", OPERATION_SHIFT_LEFT},
      {"shr", OPERATION_SHIFT_RIGHT},
      {"and", OPERATION_AND},
      {"or", OPERATION_OR},
      {"xor", OPERATION_XOR},
      {"not", OPERATION_XOR},
      {"min", OPERATION_LESSER},
      {"max", OPERATION_GREATER},
      {"selp", OPERATION_EITHER},
  };
  struct name first = split_type(name.stem);
  if (ptx_is(first.stem, "cvt") && is_integer(first) && is_integer(name))
    return OPERATION_COPY;
  for (size_t index = 0; index < COUNT_OF(known); index++)
    if (is_integer(name) && ptx_is(name.stem, known[index].stem))
      return known[index].operation;
  return OPERATION_OTHER;
}

static bool skip_prefix(struct ptx_token *text, const char *prefix) {
  bool is_there = ptx_begins(*text, prefix);
  if (is_there)
    *text = (struct ptx_token){text->text + strlen(prefix), text->length - strlen(prefix)};
  return is_there;
}

// "ld[.global][.nc][.vN].TYPE RESULT, [BASE+OFFSET]", or such a store.
static bool read_access(struct arithmetic *arithmetic, const struct statement *statement,
                        struct access *access) {
  struct name name = split_type(statement->operation);
  bool is_store = skip_prefix(&name.stem, "st");
  if (!name.bits || !(is_store || skip_prefix(&name.stem, "ld")))
    return false;
  skip_prefix(&name.stem, ".global");
  skip_prefix(&name.stem, ".nc");
  unsigned count = skip_prefix(&name.stem, ".v4") ? 4 : 1 + skip_prefix(&name.stem, ".v2");
  struct ptx_token address = statement->operands[!is_store];
  if (name.stem.length || !ptx_begins(address, "[%"))
    return false;
  struct ptx_token base = ptx_peek_token(address.text + 1);
  char *end = (char *)base.text + base.length;
  int64_t offset = *end == '+' ? strtoll(end + 1, &end, 0) : 0;
  *access = (struct access){
      statement, address, arithmetic_variable(arithmetic, base), offset, count * name.bits / 8,
      is_store};
  return *end == ']';
}

static void read_inputs(struct arithmetic *arithmetic, struct step *step) {
  const struct statement *statement = step->statement;
  for (size_t index = 0; index < MOST_INPUTS; index++)
    step->inputs[index] = read_operand(arithmetic, statement->operands[index + 1]);
  if (ptx_begins(statement->operation, "not."))
    step->inputs[1].constant = -1;
  if (ptx_begins(statement->operation, "neg.")) {
    step->inputs[1] = step->inputs[0];
    step->inputs[0] = (struct operand){0};
  }
}

static void read_statement(struct arithmetic *arithmetic, const struct statement *statement) {
  struct name name = split_type(statement->operation);
  struct step step = {statement, .bits = name.bits, .is_signed = name.kind == 's'};
  struct ptx_token results = flow_results(statement);
  struct access access;
  if (read_access(arithmetic, statement, &access)) {
    *APPEND(&arithmetic->accesses) = access;
    step.operation = OPERATION_LOAD;
    step.inputs[0].variable = access.base;
    step.inputs[1].constant = access.offset;
  } else if (ptx_is(name.stem, "ld.param") && !statement->is_in_block &&
             !ptx_begins(statement->operands[1], "[%")) {
    step.operation = OPERATION_PARAMETER;
  } else if (ptx_begins(results, "%")) {
    step.operation = operation_named(name);
    read_inputs(arithmetic, &step);
  }
  for (const char *unread = results.text;
       results.length && unread < results.text + results.length;) {
    struct ptx_token result = ptx_next_token(&unread);
    if (!ptx_is_word(result))
      continue;
    struct step *added = *APPEND(&arithmetic->steps) = NEW(struct step);
    step.result = arithmetic_variable(arithmetic, result);
    *added = step;
    *APPEND(&step.result->writers) = added;
    step.inputs[1].constant += name.bits / 8; // for the next element of a vector that is loaded
  }
}

struct arithmetic *arithmetic_read(const struct function *function) {
  struct arithmetic *arithmetic = NEW(struct arithmetic);
  arithmetic->function = function;
  FOR_EACH(statement, &function->statements) { read_statement(arithmetic, statement); }
  return arithmetic;
}
