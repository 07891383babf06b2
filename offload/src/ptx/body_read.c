// Reads the part of PTX that gcc writes in a function's body, and refuses the rest.
#include "ptx/body.h"

#include <stdlib.h>

enum { BUCKETS = 512, DEEPEST_SCOPE = 8, MOST_ARGUMENTS = 64 };

// A register, a label or a parameter of a call.
struct name {
  struct ptx_token token;
  struct name *next_in_bucket, *older;
  struct ptx_register *halves[2]; // the second only for a vector
  struct ptx_instruction *label;
  const char *parameter_type;
  bool has_argument;
  struct ptx_operand argument;
  struct ptx_instruction *call; // whose result this parameter is
};

struct reader {
  struct ptx_body *body;
  struct ptx_instruction *place;
  const char *unread;
  bool is_our_own;
  struct name *buckets[BUCKETS], *labels[BUCKETS], *newest, *scopes[DEEPEST_SCOPE];
  int depth;
  size_t unplaced_labels, unused_arguments;
  struct ptx_register *guard;
  bool is_guard_negated;
};

// As it is written, which is perhaps a vector.
struct written_operand {
  struct ptx_operand halves[2];
  bool is_pair;
};

static const struct {
  enum ptx_kind kind;
  bool has_result;
  size_t least_operands;
  const char *names;
} opcodes[] = {
    {PTX_COMPUTE, true, 1,
     " mov cvt cvta abs neg not cnot sqrt rsqrt rcp sin cos lg2 ex2 tanh testp popc clz brev "},
    {PTX_COMPUTE, true, 2,
     " add sub mul mul24 div rem min max and or xor shl shr setp set copysign vadd vsub "},
    {PTX_COMPUTE, true, 3, " mad fma selp slct shf bfe bfi prmt sad "},
    {PTX_LOAD, true, 1, " ld "},
    {PTX_STORE, false, 2, " st "},
    {PTX_ATOMIC, true, 2, " atom "},
    {PTX_ATOMIC, false, 2, " red "},
    {PTX_RETURN, false, 0, " ret "},
    {PTX_TRAP, false, 0, " trap "},
    {PTX_EXCHANGE, true, 1, " shfl vote "},
    {PTX_OTHER, false, 0, " bar membar fence exit "},
};

static struct ptx_token next(struct reader *reader) { return ptx_next_token(&reader->unread); }

static bool accept(struct reader *reader, const char *text) {
  if (!ptx_is(ptx_peek_token(reader->unread), text))
    return false;
  next(reader);
  return true;
}

static struct name **bucket_of(struct name **buckets, struct ptx_token token) {
  size_t hash = 0;
  for (size_t index = 0; index < token.length; index++)
    hash = hash * 31 + (unsigned char)token.text[index];
  return &buckets[hash % BUCKETS];
}

static struct name *find(struct name **buckets, struct ptx_token token) {
  struct name *name = *bucket_of(buckets, token);
  while (name && ptx_compare_tokens(name->token, token))
    name = name->next_in_bucket;
  return name;
}

static struct name *add_name(struct reader *reader, struct name **buckets, struct ptx_token token) {
  struct name *name = ARENA_NEW(reader->body->arena, struct name);
  name->token = token;
  name->next_in_bucket = *bucket_of(buckets, token);
  return *bucket_of(buckets, token) = name;
}

static struct name *declare(struct reader *reader, struct ptx_token token) {
  struct name *name = add_name(reader, reader->buckets, token);
  name->older = reader->newest;
  return reader->newest = name;
}

static void leave_scope(struct reader *reader) {
  for (reader->depth--; reader->newest != reader->scopes[reader->depth];) {
    *bucket_of(reader->buckets, reader->newest->token) = reader->newest->next_in_bucket;
    reader->newest = reader->newest->older;
  }
}

static const char *read_type(struct reader *reader) {
  struct ptx_token type = next(reader);
  return type.length > 2 && *type.text == '.' ? arena_copy(reader->body->arena, type) + 1 : NULL;
}

static bool read_registers(struct reader *reader) {
  bool is_vector = accept(reader, ".v2");
  const char *type = read_type(reader);
  do {
    struct name *name = declare(reader, next(reader));
    if (!type || *name->token.text != '%')
      return false;
    for (int half = 0; half <= is_vector; half++) {
      name->halves[half] = ptx_new_register(reader->body, type);
      name->halves[half]->original_name = arena_copy(reader->body->arena, name->token);
    }
  } while (accept(reader, ","));
  return accept(reader, ";");
}

static bool read_array(struct reader *reader, struct ptx_token space) {
  reader->unread = strchrnul(reader->unread, ';');
  reader->body->arrays = arena_format(reader->body->arena, "%s%.*s;\n", reader->body->arrays,
                                      (int)(reader->unread - space.text), space.text);
  return accept(reader, ";");
}

static bool read_declaration(struct reader *reader, struct ptx_token token) {
  if (ptx_is(token, ".loc")) {
    reader->unread = strchrnul(reader->unread, '\n');
    return true;
  }
  if (ptx_is(token, ".param")) {
    const char *type = read_type(reader);
    declare(reader, next(reader))->parameter_type = type;
    return type && accept(reader, ";");
  }
  if (ptx_is(token, ".local") || (ptx_is(token, ".shared") && reader->is_our_own))
    return read_array(reader, token);
  return ptx_is(token, ".reg") && read_registers(reader);
}

static struct ptx_register *find_by_unique_name(const struct ptx_body *body,
                                                struct ptx_token token) {
  struct ptx_register *reg = body->registers;
  while (reg && !ptx_is(token, reg->name))
    reg = reg->next;
  return reg;
}

// Leaves the operand alone if the token is no register.
static void find_register(struct reader *reader, struct ptx_token token,
                          struct written_operand *operand) {
  bool is_half = token.length > 2 && token.text[token.length - 2] == '.';
  struct name *name =
      find(reader->buckets, (struct ptx_token){token.text, token.length - 2 * is_half});
  if (name) {
    operand->halves[0].reg = name->halves[is_half && token.text[token.length - 1] == 'y'];
    operand->halves[1].reg = name->halves[1];
    operand->is_pair = name->halves[1] && !is_half;
  } else if (reader->is_our_own && ptx_starts(token.text, "%_")) {
    operand->halves[0].reg = find_by_unique_name(reader->body, token);
  }
}

static bool read_integer(struct reader *reader, int64_t *number) {
  const char *unread = reader->unread;
  struct ptx_token token = ptx_next_token(&unread);
  bool is_negative = ptx_is(token, "-");
  if (is_negative)
    token = ptx_next_token(&unread);
  char *end;
  uint64_t magnitude = strtoull(token.text, &end, 0);
  if (!ptx_is_word(token) || end != token.text + token.length)
    return false;
  *number = (int64_t)(is_negative ? -magnitude : magnitude);
  reader->unread = unread;
  return true;
}

static bool read_term(struct reader *reader, struct written_operand *operand) {
  struct ptx_operand *term = &operand->halves[0];
  if (read_integer(reader, &term->number))
    return true;
  struct ptx_token token = next(reader);
  find_register(reader, token, operand);
  if (!term->reg)
    term->text = arena_copy(reader->body->arena, token);
  if (!ptx_is_word(token) || !accept(reader, "+"))
    return ptx_is_word(token);
  return (term->text || term->is_address) && read_integer(reader, &term->number);
}

static bool read_operand(struct reader *reader, struct written_operand *operand) {
  *operand = (struct written_operand){0};
  if ((operand->halves[0].is_address = accept(reader, "[")))
    return read_term(reader, operand) && !operand->is_pair && accept(reader, "]");
  if (!accept(reader, "{"))
    return read_term(reader, operand);
  struct written_operand second = {0};
  if (!read_term(reader, operand) || !accept(reader, ",") || !read_term(reader, &second) ||
      operand->is_pair || second.is_pair)
    return false;
  operand->halves[1] = second.halves[0];
  operand->is_pair = true;
  return accept(reader, "}");
}

static struct ptx_instruction *emit(struct reader *reader, enum ptx_kind kind, const char *opcode,
                                    size_t count) {
  struct ptx_instruction *made =
      ptx_new_instruction(reader->body, reader->place, kind, opcode, count);
  made->guard = reader->guard;
  made->is_guard_negated = reader->is_guard_negated;
  return made;
}

static bool is_whole_register(const struct ptx_operand *operand) {
  return operand->reg && !operand->is_address;
}

static bool emit_scalar(struct reader *reader, const char *opcode,
                        const struct ptx_operand *operands, size_t count) {
  // The carry flag would be a result that no pass knows of.
  if (strstr(opcode, ".cc"))
    return false;
  char name[16];
  (void)snprintf(name, sizeof name, " %.*s ", (int)strcspn(opcode, "."), opcode);
  for (size_t row = 0; row < sizeof opcodes / sizeof *opcodes; row++) {
    if (!strstr(opcodes[row].names, name))
      continue;
    bool has_result = opcodes[row].has_result;
    if (count < has_result + opcodes[row].least_operands ||
        (has_result && !is_whole_register(operands)))
      return false;
    enum ptx_kind kind = ptx_starts(opcode, "bar.warp.") ? PTX_EXCHANGE : opcodes[row].kind;
    struct ptx_instruction *made = emit(reader, kind, opcode, count - has_result);
    made->result = has_result ? operands->reg : NULL;
    memcpy(made->operands, operands + has_result, made->count * sizeof *operands);
    bool has_address = kind == PTX_LOAD || kind == PTX_STORE || kind == PTX_ATOMIC;
    FOR_EACH_OPERAND(operand, made) {
      if (operand->is_address != (has_address && operand == made->operands))
        return false;
    }
    return true;
  }
  return false;
}

static bool emit_halves(struct reader *reader, const char *opcode,
                        const struct written_operand written[2]) {
  const char *suffix = strstr(opcode, ".v2.");
  const char *scalar =
      arena_format(reader->body->arena, "%.*s%s", (int)(suffix - opcode), opcode, suffix + 3);
  // Otherwise the first half could overwrite what the second reads.
  if (written[0].halves[0].reg &&
      written[0].halves[0].reg == written[1].halves[written[1].is_pair].reg)
    return false;
  for (int half = 0; half < 2; half++) {
    struct ptx_operand operands[2];
    for (int index = 0; index < 2; index++) {
      if (written[index].is_pair == written[index].halves[0].is_address)
        return false;
      operands[index] = written[index].halves[written[index].is_pair ? half : 0];
      if (operands[index].is_address &&
          __builtin_add_overflow(operands[index].number, half * ptx_bits(suffix + 4) / 8,
                                 &operands[index].number))
        return false;
    }
    if (!emit_scalar(reader, scalar, operands, 2))
      return false;
  }
  return true;
}

static bool emit_packing(struct reader *reader, const struct written_operand written[2]) {
  if (written[0].is_pair == written[1].is_pair)
    return false;
  for (int half = 0; half <= written[0].is_pair; half++) {
    const char *opcode = written[1].is_pair ? "pack.b64" : half ? "high.b64" : "low.b64";
    struct ptx_instruction *made = emit(reader, PTX_COMPUTE, opcode, 1 + written[1].is_pair);
    made->result = written[0].halves[half].reg;
    memcpy(made->operands, written[1].halves, sizeof written[1].halves);
    if (!is_whole_register(&written[0].halves[half]) || made->operands[0].is_address)
      return false;
  }
  return true;
}

static struct name *find_parameter(struct reader *reader, struct ptx_token token) {
  struct name *name = find(reader->buckets, token);
  return name && name->parameter_type ? name : NULL;
}

// The parameter of a call that a `ld.param` or `st.param` moves, or NULL.
static struct name *parameter_moved(struct reader *reader, const char *opcode,
                                    const struct ptx_operand *address) {
  const char *type = strstr(opcode, ".param.");
  struct name *name =
      type && address->text ? find_parameter(reader, ptx_token_of(address->text)) : NULL;
  return name && !address->number && !reader->guard && !strcmp(type + 7, name->parameter_type)
             ? name
             : NULL;
}

// The call is one instruction, so nothing may come between it and the moves of its parameters.
static bool emit_or_pass(struct reader *reader, const char *opcode,
                         const struct ptx_operand *operands, size_t count) {
  struct name *name;
  if (count == 2 && *opcode == 's' && (name = parameter_moved(reader, opcode, &operands[0]))) {
    name->has_argument = true;
    name->argument = operands[1];
    name->argument.parameter_type = name->parameter_type;
    reader->unused_arguments++;
    return !operands[1].is_address;
  }
  if (count == 2 && *opcode == 'l' && (name = parameter_moved(reader, opcode, &operands[1]))) {
    if (name->call != reader->place->previous || name->call->result)
      return false;
    name->call->result = operands[0].reg;
    return is_whole_register(operands);
  }
  return !reader->unused_arguments && emit_scalar(reader, opcode, operands, count);
}

static bool read_operands(struct reader *reader, const char *opcode) {
  struct written_operand written[1 + PTX_MOST_OPERANDS];
  struct ptx_operand operands[1 + PTX_MOST_OPERANDS];
  size_t count = 0;
  bool has_pair = false;
  for (; !accept(reader, ";"); count++) {
    if (count > PTX_MOST_OPERANDS || (count && !accept(reader, ",")) ||
        !read_operand(reader, &written[count]))
      return false;
    operands[count] = written[count].halves[0];
    has_pair |= written[count].is_pair;
  }
  const char *type = strrchr(opcode, '.');
  if (count && type && ptx_is_text(operands, "_")) // a result that is thrown away
    operands[0] = (struct ptx_operand){.reg = ptx_new_register(reader->body, type + 1)};
  if (!has_pair)
    return emit_or_pass(reader, opcode, operands, count);
  if (count != 2 || reader->unused_arguments)
    return false;
  if (strstr(opcode, ".v2."))
    return emit_halves(reader, opcode, written);
  return strcmp(opcode, "mov.b64") == 0 && emit_packing(reader, written);
}

static bool read_call(struct reader *reader) {
  struct name *result = NULL;
  if (accept(reader, "(") && !((result = find_parameter(reader, next(reader))) &&
                               accept(reader, ")") && accept(reader, ",")))
    return false;
  struct ptx_token function = next(reader);
  if (reader->guard || !ptx_is_word(function) || *function.text == '%' ||
      reader->unused_arguments > MOST_ARGUMENTS)
    return false;
  const char *type = result ? arena_format(reader->body->arena, ".%s", result->parameter_type) : "";
  struct ptx_instruction *call = emit(reader, PTX_CALL, type, 1 + reader->unused_arguments);
  reader->unused_arguments = 0;
  call->operands[0].text = arena_copy(reader->body->arena, function);
  if (result)
    result->call = call;
  for (size_t index = 1; index < call->count; index++) {
    if (!accept(reader, ",") || (index == 1 && !accept(reader, "(")))
      return false;
    struct name *parameter = find_parameter(reader, next(reader));
    if (!parameter || !parameter->has_argument)
      return false;
    call->operands[index] = parameter->argument;
  }
  return (call->count == 1 || accept(reader, ")")) && accept(reader, ";");
}

static struct ptx_instruction *find_label(struct reader *reader, struct ptx_token token) {
  struct name *name = find(reader->labels, token);
  if (!name) {
    name = add_name(reader, reader->labels, token);
    name->label = ptx_new_label(reader->body, NULL);
    reader->unplaced_labels++;
  }
  return name->label;
}

static bool place_label(struct reader *reader, struct ptx_token token) {
  struct ptx_instruction *label = find_label(reader, token);
  if (label->next)
    return false;
  ptx_link_before(reader->place, label);
  reader->unplaced_labels--;
  return !reader->unused_arguments;
}

static bool read_instruction(struct reader *reader, struct ptx_token token) {
  reader->guard = NULL;
  reader->is_guard_negated = false;
  if (ptx_is(token, "@")) {
    reader->is_guard_negated = accept(reader, "!");
    struct written_operand guard = {0};
    find_register(reader, next(reader), &guard);
    if (!(reader->guard = guard.halves[0].reg))
      return false;
    token = next(reader);
  }
  if (ptx_is(token, "call") || ptx_is(token, "call.uni"))
    return read_call(reader);
  if (!ptx_is(token, "bra") && !ptx_is(token, "bra.uni"))
    return ptx_is_word(token) && read_operands(reader, arena_copy(reader->body->arena, token));
  ptx_set_target(emit(reader, PTX_BRANCH, "bra", 0), find_label(reader, next(reader)));
  return !reader->unused_arguments && accept(reader, ";");
}

static bool read_statement(struct reader *reader, struct ptx_token token) {
  if (ptx_is(token, "{")) {
    if (reader->depth == DEEPEST_SCOPE)
      return false;
    reader->scopes[reader->depth++] = reader->newest;
    return true;
  }
  if (ptx_is(token, "}")) {
    if (!reader->depth)
      return false;
    leave_scope(reader);
    return true;
  }
  if (*token.text == '.')
    return read_declaration(reader, token);
  return accept(reader, ":") ? place_label(reader, token) : read_instruction(reader, token);
}

static bool read_all(struct ptx_body *body, struct ptx_instruction *place, const char *text,
                     bool is_our_own) {
  struct reader reader = {.body = body, .place = place, .unread = text, .is_our_own = is_our_own};
  for (struct ptx_token token; (token = next(&reader)).length;)
    if (!read_statement(&reader, token))
      return false;
  return !reader.depth && !reader.unplaced_labels && !reader.unused_arguments;
}

struct ptx_body *ptx_body_read(struct ptx_program *program,
                               const struct ptx_statement *definition) {
  if (!definition)
    return NULL;
  struct ptx_body *body = ptx_body_create(program, definition->module);
  return read_all(body, body->last, definition->body, false) ? body : NULL;
}

struct ptx_instruction *ptx_insert(struct ptx_body *body, struct ptx_instruction *place,
                                   const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_format_list(body->arena, format, arguments);
  va_end(arguments);
  // The text may quote operands and types from an image that is not valid PTX.
  body->is_spoilt |= !read_all(body, place, text, true);
  return place->previous;
}
