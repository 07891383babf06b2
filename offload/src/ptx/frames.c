// Finds the registers that always hold one address in a frame or in the argument block, by
// following such addresses through copies, sums with constants, and the frames' own words. An
// object escapes if its address is used in any other way. Every access to an object that does not
// escape is then known, so a frame can live in registers and the argument block in the kernel's
// parameters.
//
// The result is right because a frame belongs to one OpenMP thread or to its team, and a team has
// one thread. Two things need more care:
// - Local memory takes no atomic operations. So if a frame escapes, no update may have an address
//   that could have come from one. Nor may a store under the lock, which will become an update.
// - If the thread is a warp, its lanes' copies of a frame must stay equal. Outside `simd` they all
//   store the same. So nothing may store to a frame inside `simd`, and none may escape.
#include "ptx/frames.h"

#include "base/basics.h"
#include "ptx/flow.h"
#include "ptx/updates.h"

enum {
  WORD = 8,
  CELL = 4,
  MOST_PARAMETER_BYTES = 4 * KIB, // CUDA's limit before 12.1
  LARGEST_FRAME = 16 * KIB,
};

// What a register or a word of a frame may hold, anywhere in the body. The kind only ever changes
// to a later one, so the analysis ends.
struct value {
  enum { NOTHING_YET, ADDRESS, ANYTHING } kind;
  struct object *object;
  int64_t offset;
  bool may_be_in_frame;
};

struct object {
  struct object *next;
  struct ptx_instruction *origin;
  int64_t size;
  bool is_frame, escapes;
  struct value *words;
  struct ptx_register **cells; // 32 bits each, made on first use
};

struct analysis {
  struct ptx_body *body;
  struct object *objects;
  struct value *registers;
  bool has_changed;
};

static const struct value harmless = {.kind = ANYTHING};

static void let_escape(struct analysis *analysis, struct value value) {
  if (value.kind != ADDRESS || value.object->escapes)
    return;
  value.object->escapes = analysis->has_changed = true;
}

static void merge(struct analysis *analysis, struct value *into, struct value value) {
  analysis->has_changed |= value.may_be_in_frame && !into->may_be_in_frame;
  value.may_be_in_frame = into->may_be_in_frame |= value.may_be_in_frame;
  if (value.kind == NOTHING_YET ||
      (value.kind == into->kind && value.object == into->object && value.offset == into->offset))
    return;
  if (into->kind != NOTHING_YET) {
    let_escape(analysis, *into);
    let_escape(analysis, value);
    value = (struct value){ANYTHING, .may_be_in_frame = value.may_be_in_frame};
  }
  analysis->has_changed |= into->kind != value.kind;
  *into = value;
}

static struct value value_of(const struct analysis *analysis, const struct ptx_operand *operand) {
  return operand->reg ? analysis->registers[operand->reg->number] : harmless;
}

static struct value moved_by(struct value value, int64_t distance) {
  if (value.kind == ADDRESS)
    value.offset = (int64_t)((uint64_t)value.offset + distance);
  return value;
}

static struct value address_of(const struct analysis *analysis,
                               const struct ptx_instruction *access) {
  return moved_by(value_of(analysis, access->operands), access->operands[0].number);
}

static int bytes_of(const struct ptx_instruction *access) {
  return ptx_bits(ptx_type_of(access)) / 8;
}

static bool is_access(const struct ptx_instruction *instruction) {
  return instruction->count && instruction->operands[0].is_address;
}

// NULL if others than the known accesses may reach the word.
static struct value *word_at(struct analysis *analysis, const struct ptx_instruction *access) {
  struct value address = address_of(analysis, access);
  if (address.kind != ADDRESS)
    return NULL;
  int bytes = bytes_of(access);
  bool is_generic =
      access->kind == PTX_UPDATE || strchr(access->opcode, '.') + 1 == ptx_type_of(access);
  if (!bytes || bytes > WORD || !is_generic || access->guard || address.offset % bytes ||
      address.offset < 0 || address.offset > address.object->size - bytes ||
      (access->kind != PTX_LOAD && !address.object->is_frame))
    let_escape(analysis, address);
  return address.object->escapes ? NULL : &address.object->words[address.offset / WORD];
}

static struct value follow_load(struct analysis *analysis, const struct ptx_instruction *load) {
  struct value address = address_of(analysis, load);
  const struct value *word = word_at(analysis, load);
  if (!word)
    return (struct value){address.kind == NOTHING_YET ? NOTHING_YET : ANYTHING,
                          .may_be_in_frame = address.kind != NOTHING_YET && bytes_of(load) == WORD};
  if (bytes_of(load) == WORD)
    return address.object->is_frame ? *word : harmless;
  let_escape(analysis, *word);
  return harmless;
}

static void follow_store(struct analysis *analysis, const struct ptx_instruction *store) {
  if (address_of(analysis, store).kind == NOTHING_YET)
    return;
  struct value value = value_of(analysis, &store->operands[1]);
  struct value *word = word_at(analysis, store);
  if (!word || bytes_of(store) != WORD || store->kind == PTX_UPDATE) {
    let_escape(analysis, value);
    value = (struct value){ANYTHING, .may_be_in_frame = value.may_be_in_frame};
  }
  if (word)
    merge(analysis, word, value);
}

static struct value follow_other(struct analysis *analysis, const struct ptx_instruction *at) {
  for (struct object *object = analysis->objects; object; object = object->next)
    if (object->origin == at)
      return (struct value){ADDRESS, object, 0, object->is_frame};
  if (ptx_does(at, "mov"))
    return value_of(analysis, at->operands);
  if (ptx_does(at, "add.u64") && ptx_is_number(&at->operands[1]))
    return moved_by(value_of(analysis, at->operands), at->operands[1].number);
  struct value result = {ANYTHING, .may_be_in_frame = at->kind == PTX_CALL};
  FOR_EACH_OPERAND(operand, at) {
    let_escape(analysis, value_of(analysis, operand));
    result.may_be_in_frame |= value_of(analysis, operand).may_be_in_frame;
  }
  result.may_be_in_frame &= at->result && ptx_bits(at->result->type) == 8 * WORD;
  return result;
}

static void follow_all(struct analysis *analysis) {
  FOR_EACH_INSTRUCTION(at, analysis->body) {
    if (at->kind == PTX_STORE || at->kind == PTX_UPDATE) {
      follow_store(analysis, at);
      continue;
    }
    struct value value =
        at->kind == PTX_LOAD ? follow_load(analysis, at) : follow_other(analysis, at);
    if (at->result)
      merge(analysis, &analysis->registers[at->result->number], value);
  }
  for (struct object *object = analysis->objects; object; object = object->next)
    for (int64_t word = 0; object->escapes && word * WORD < object->size; word++)
      let_escape(analysis, object->words[word]);
}

static refusal find_objects(struct analysis *analysis) {
  struct arena *arena = analysis->body->arena;
  FOR_EACH_INSTRUCTION(at, analysis->body) {
    bool is_frame = ptx_does(at, "frame");
    if (!is_frame && !ptx_does(at, "arguments"))
      continue;
    int64_t size = is_frame ? at->operands[0].number : MOST_PARAMETER_BYTES;
    if (size > LARGEST_FRAME)
      return "its private variables are large";
    struct object *object = ARENA_NEW(arena, struct object);
    *object = (struct object){analysis->objects, at, size, .is_frame = is_frame};
    object->words = arena_allocate(arena, divide_up(size, WORD) * sizeof *object->words);
    object->cells = arena_allocate(arena, divide_up(size, CELL) * sizeof *object->cells);
    analysis->objects = object;
  }
  return NULL;
}

static bool stores_to_frame_in_simd(const struct analysis *analysis) {
  struct ptx_body *body = analysis->body;
  lanes_walk_simd(body);
  FOR_EACH_INSTRUCTION(at, body) {
    if (walk_has_seen(body, at) && is_access(at) && at->kind != PTX_LOAD &&
        address_of(analysis, at).kind == ADDRESS)
      return true;
  }
  return false;
}

static refusal check(const struct analysis *analysis, bool has_simd) {
  bool frame_escapes = false;
  for (const struct object *object = analysis->objects; object; object = object->next) {
    if (object->escapes && !object->is_frame)
      return "Tomte cannot follow how it uses its arguments";
    frame_escapes |= object->escapes;
  }
  if (has_simd && (frame_escapes || stores_to_frame_in_simd(analysis)))
    return "the lanes of its simd loop share a private variable";
  bool is_locked = false;
  FOR_EACH_INSTRUCTION(at, analysis->body) {
    is_locked = ptx_calls(at, "GOMP_atomic_start") || (is_locked && at->kind != PTX_CALL);
    bool updates = at->kind == PTX_UPDATE || (is_locked && at->kind == PTX_STORE);
    if (updates && frame_escapes && address_of(analysis, at).kind != ADDRESS &&
        address_of(analysis, at).may_be_in_frame)
      return "it may update a private variable atomically";
  }
  return NULL;
}

static const char *cell_at(struct ptx_body *body, struct value address, int index) {
  struct ptx_register **cell = &address.object->cells[address.offset / CELL + index];
  return (*cell ?: (*cell = ptx_new_register(body, "b32")))->name;
}

static void load_from_cells(struct ptx_body *body, struct ptx_instruction *access,
                            struct value address, const struct ptx_register *result) {
  const char *type = ptx_type_of(access);
  if (bytes_of(access) == WORD)
    ptx_insert(body, access, "mov.b64 %s,{%s,%s};", result->name, cell_at(body, address, 0),
               cell_at(body, address, 1));
  else if (bytes_of(access) == CELL && ptx_bits(result->type) == 32)
    ptx_insert(body, access, "mov.b32 %s,%s;", result->name, cell_at(body, address, 0));
  else
    ptx_insert(body, access,
               ".reg .b32 %%part; shr.b32 %%part,%1$s,%2$d; cvt.%3$c%4$d.%3$c%5$d %6$s,%%part;",
               cell_at(body, address, 0), (int)(address.offset % CELL * 8),
               *type == 's' ? 's' : 'u', ptx_bits(result->type), ptx_bits(type), result->name);
}

static void store_to_cells(struct ptx_body *body, struct ptx_instruction *access,
                           struct value address, const struct ptx_operand *value) {
  const char *text = ptx_operand_text(body, value);
  int bits = value->reg ? ptx_bits(value->reg->type) : 32;
  if (bytes_of(access) == WORD)
    ptx_insert(body, access, ".reg .b64 %%whole; mov.b64 %%whole,%s; mov.b64 {%s,%s},%%whole;",
               text, cell_at(body, address, 0), cell_at(body, address, 1));
  else if (bytes_of(access) == CELL && bits == 32)
    ptx_insert(body, access, "mov.b32 %s,%s;", cell_at(body, address, 0), text);
  else
    ptx_insert(body, access,
               ".reg .b32 %%part; cvt.u32.u%1$d %%part,%2$s; bfi.b32 %3$s,%%part,%3$s,%4$d,%5$d;",
               bits, text, cell_at(body, address, 0), (int)(address.offset % CELL * 8),
               8 * bytes_of(access));
}

static void update_in_private(struct ptx_body *body, struct ptx_instruction *update,
                              struct value address) {
  struct ptx_operand sum = {.reg = ptx_new_register(body, ptx_type_of(update))};
  const char *memory = ptx_operand_text(body, &update->operands[0]);
  if (address.object->escapes)
    ptx_insert(body, update, "ld.local.%s %s,%s;", sum.reg->type, sum.reg->name, memory);
  else
    load_from_cells(body, update, address, sum.reg);
  ptx_insert(body, update, "%1$s %2$s,%2$s,%3$s;", update_operation(update), sum.reg->name,
             ptx_operand_text(body, &update->operands[1]));
  if (address.object->escapes)
    ptx_insert(body, update, "st.local.%s %s,%s;", sum.reg->type, memory, sum.reg->name);
  else
    store_to_cells(body, update, address, &sum);
}

static void rewrite_access(struct ptx_body *body, struct ptx_instruction *access,
                           struct value address, uint32_t *word_count) {
  if (!address.object->is_frame) {
    access->opcode = arena_format(body->arena, "ld.param.%s", ptx_type_of(access));
    access->operands[0] = (struct ptx_operand){NULL, FRAMES_PARAMETER, address.offset, true, NULL};
    *word_count = larger(*word_count, address.offset / WORD + 1);
    return;
  }
  if (address.object->escapes) {
    access->operands[0] = address.object->origin->operands[0];
    access->operands[0].number = address.offset;
    access->operands[0].is_address = true;
    if (access->kind != PTX_UPDATE) {
      access->opcode =
          arena_format(body->arena, "%.2s.local.%s", access->opcode, ptx_type_of(access));
      return;
    }
  }
  if (access->kind == PTX_UPDATE)
    update_in_private(body, access, address);
  else if (access->kind == PTX_LOAD)
    load_from_cells(body, access, address, access->result);
  else
    store_to_cells(body, access, address, &access->operands[1]);
  ptx_remove(access);
}

refusal frames_resolve(struct ptx_body *body, bool has_simd, uint32_t *word_count,
                       size_t *local_bytes) {
  struct analysis analysis = {body, .has_changed = true};
  analysis.registers = arena_allocate(body->arena, body->register_count * sizeof(struct value));
  // A register that nothing writes yet is one that a later pass will.
  for (size_t index = 0; index < body->register_count; index++)
    analysis.registers[index] = harmless;
  FOR_EACH_INSTRUCTION(at, body) {
    if (at->result)
      analysis.registers[at->result->number].kind = NOTHING_YET;
  }
  TRY(find_objects(&analysis));
  while (analysis.has_changed) {
    analysis.has_changed = false;
    follow_all(&analysis);
  }
  TRY(check(&analysis, has_simd));
  for (struct object *object = analysis.objects; object; object = object->next) {
    if (object->escapes) {
      lanes_declare_frame(body, object->origin, "local");
      *local_bytes += object->size;
    } else { // the address may still be stored, but is never used
      ptx_make_move(body, object->origin, (struct ptx_operand){0});
    }
  }
  FOR_EACH_INSTRUCTION(at, body) {
    if (is_access(at) && address_of(&analysis, at).kind == ADDRESS)
      rewrite_access(body, at, address_of(&analysis, at), word_count);
  }
  return NULL;
}
