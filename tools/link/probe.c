#include "link/probe.h"

#include "support/table.h"

// Two of them multiplied fit a 32-bit counter, and none is mistaken for a few elements.
enum { LEAST_MADE_UP = 1 << 10, MOST_MADE_UP = 1 << 15 };

struct cell {
  enum { UNSEEN, BEING_PLANNED, PLANNED } state;
  const struct cell *blocked_by; // one that was being planned, and that this needs
  bool depends_on_index;
  int64_t value;
};

struct probe {
  const struct variable *index;
  struct cell *cells;              // by the variables' numbers
  LIST(const struct step *) order; // each follows those that give it its inputs
};

// NOLINTBEGIN(misc-no-recursion): as deep as a chain of computations
static const struct cell *plan(struct probe *probe, const struct variable *variable);

// These return the cell that is in the way, or NULL once they have succeeded.
static const struct cell *plan_inputs(struct probe *probe, const struct step *step, bool *depends) {
  size_t count = step->operation == OPERATION_EITHER ? 2 : MOST_INPUTS;
  for (size_t index = 0; index < count; index++) {
    const struct variable *input = step->inputs[index].variable;
    const struct cell *obstacle = input ? plan(probe, input) : NULL;
    if (obstacle)
      return obstacle;
    *depends |= input && probe->cells[input->number].depends_on_index;
  }
  return NULL;
}

// A writer that needs the variable's own value belongs to a later iteration. Of the others, one
// that depends on the index is preferred.
static const struct cell *plan(struct probe *probe, const struct variable *variable) {
  struct cell *cell = &probe->cells[variable->number];
  if (cell->state == PLANNED || !variable->writers.count)
    return NULL;
  if (cell->state == BEING_PLANNED)
    return cell;
  if (cell->blocked_by && cell->blocked_by->state == BEING_PLANNED)
    return cell->blocked_by;
  cell->state = BEING_PLANNED;
  const struct step *chosen = NULL;
  const struct cell *outer_obstacle = NULL;
  FOR_EACH(writer, &variable->writers) {
    bool depends = false;
    const struct cell *obstacle = plan_inputs(probe, *writer, &depends);
    if (obstacle && obstacle != cell)
      outer_obstacle = obstacle;
    if (!obstacle && (!chosen || (depends && !cell->depends_on_index))) {
      chosen = *writer;
      cell->depends_on_index = depends;
    }
  }
  cell->state = chosen || !outer_obstacle ? PLANNED : UNSEEN;
  if (chosen)
    *APPEND(&probe->order) = chosen;
  return cell->blocked_by = chosen ? NULL : outer_obstacle;
}
// NOLINTEND(misc-no-recursion)

struct probe *probe_create(const struct arithmetic *arithmetic, const struct variable *index) {
  struct probe *probe = NEW(struct probe);
  probe->index = index;
  probe->cells = allocate(arithmetic->variable_count * sizeof *probe->cells);
  probe->cells[index->number] = (struct cell){.state = PLANNED, .depends_on_index = true};
  FOR_EACH(access, &arithmetic->accesses) { plan(probe, access->base); }
  return probe;
}

static int64_t made_up(unsigned seed, uintptr_t kind, uintptr_t source) {
  uint64_t hash =
      table_hash((struct key){seed, kind, table_hash((struct key){source, seed, kind}) >> 32});
  return LEAST_MADE_UP + (int64_t)((hash >> 32) % (MOST_MADE_UP - LEAST_MADE_UP));
}

static int64_t narrowed(int64_t value, unsigned bits, bool is_signed) {
  if (!bits || bits >= 64)
    return value;
  uint64_t high = (uint64_t)value << (64 - bits);
  return is_signed ? (int64_t)high >> (64 - bits) : (int64_t)(high >> (64 - bits));
}

static int64_t high_half(const struct step *step, int64_t left, int64_t right) {
  if (step->is_signed)
    return (int64_t)((__int128)left * right >> step->bits);
  return (int64_t)((unsigned __int128)(uint64_t)left * (uint64_t)right >> step->bits);
}

static uint64_t evaluate(const struct probe *probe, const struct step *step, unsigned seed) {
  uint64_t raw[MOST_INPUTS];
  for (size_t index = 0; index < MOST_INPUTS; index++) {
    struct operand input = step->inputs[index];
    raw[index] = input.variable ? probe_value(probe, input.variable) : input.constant;
  }
  int64_t left = narrowed((int64_t)raw[0], step->bits, step->is_signed);
  int64_t right = narrowed((int64_t)raw[1], step->bits, step->is_signed);
  switch (step->operation) {
  case OPERATION_LOAD:
    return made_up(seed, OPERATION_LOAD, raw[0] + raw[1]);
  case OPERATION_COPY:
    return left;
  case OPERATION_ADD:
    return raw[0] + raw[1];
  case OPERATION_SUBTRACT:
    return raw[0] - raw[1];
  case OPERATION_MULTIPLY:
    return (uint64_t)left * right + raw[2];
  case OPERATION_HIGH_HALF:
    return high_half(step, left, right);
  case OPERATION_DIVIDE:
    return right > 0 ? left / right : 0;
  case OPERATION_REMAINDER:
    return right > 0 ? left % right : 0;
  case OPERATION_SHIFT_LEFT:
    return raw[0] << raw[1] % 64;
  case OPERATION_SHIFT_RIGHT:
    return step->is_signed ? (uint64_t)(left >> raw[1] % 64) : (uint64_t)left >> raw[1] % 64;
  case OPERATION_AND:
    return raw[0] & raw[1];
  case OPERATION_OR:
    return raw[0] | raw[1];
  case OPERATION_XOR:
    return raw[0] ^ raw[1];
  case OPERATION_LESSER:
    return left < right ? left : right;
  case OPERATION_GREATER:
    return left > right ? left : right;
  case OPERATION_EITHER:
    return step->inputs[0].variable ? raw[0] : raw[1];
  default:
    return made_up(seed, ~step->result->number, raw[0] + 3 * raw[1] + 5 * raw[2]);
  }
}

void probe_run(struct probe *probe, unsigned seed, int64_t index) {
  probe->cells[probe->index->number].value = index;
  FOR_EACH(step, &probe->order) {
    probe->cells[(*step)->result->number].value = (int64_t)evaluate(probe, *step, seed);
  }
}

// Special registers and symbols are 0, so the thread is in the first team.
int64_t probe_value(const struct probe *probe, const struct variable *variable) {
  return probe->cells[variable->number].value;
}

bool probe_depends_on_index(const struct probe *probe, const struct variable *variable) {
  return probe->cells[variable->number].depends_on_index;
}
