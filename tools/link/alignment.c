// Each variable starts with no value, and takes in those of its writers until none changes. The
// order of the statements is ignored, so the result holds wherever the variable has been written.
#include "link/alignment.h"

static const struct alignment unknown = {.modulus = 1};

static unsigned lesser(unsigned left, unsigned right) { return left < right ? left : right; }

static unsigned power_of_two_in(unsigned number) {
  number |= WIDEST_ACCESS;
  return number & -number;
}

static struct alignment make(const struct variable *origin, unsigned modulus, unsigned remainder) {
  modulus = lesser(modulus, WIDEST_ACCESS);
  return modulus > 1 ? (struct alignment){origin, modulus, remainder % modulus} : unknown;
}

static struct alignment as_number(struct alignment value) { return value.origin ? unknown : value; }

static struct alignment sum(struct alignment left, struct alignment right) {
  if (left.origin && right.origin)
    return unknown;
  return make(left.origin ?: right.origin, lesser(left.modulus, right.modulus),
              left.remainder + right.remainder);
}

static struct alignment product(struct alignment left, struct alignment right) {
  left = as_number(left);
  right = as_number(right);
  unsigned modulus = lesser(left.modulus * power_of_two_in(right.remainder),
                            right.modulus * power_of_two_in(left.remainder));
  return make(NULL, lesser(modulus, left.modulus * right.modulus),
              left.remainder * right.remainder);
}

static struct alignment constant(int64_t number) {
  return make(NULL, WIDEST_ACCESS, (unsigned)number);
}

static struct alignment either(struct alignment left, struct alignment right) {
  if (left.origin != right.origin)
    return unknown;
  unsigned modulus = lesser(left.modulus, right.modulus);
  return make(left.origin, lesser(modulus, power_of_two_in(left.remainder - right.remainder)),
              left.remainder);
}

// The result has the trailing zeros of both.
static struct alignment masked(struct alignment left, struct alignment right) {
  unsigned first = lesser(left.modulus, power_of_two_in(left.remainder));
  unsigned second = lesser(right.modulus, power_of_two_in(right.remainder));
  return make(NULL, first > second ? first : second, 0);
}

static struct alignment result_of(const struct step *step, const struct alignment *in) {
  switch (step->operation) {
  case OPERATION_COPY:
    return in[0];
  case OPERATION_ADD:
    return sum(in[0], in[1]);
  case OPERATION_SUBTRACT:
    return sum(in[0], product(in[1], constant(-1)));
  case OPERATION_MULTIPLY:
    return sum(product(in[0], in[1]), in[2]);
  case OPERATION_SHIFT_LEFT:
    return step->inputs[1].variable
               ? unknown
               : product(in[0], constant(1 << lesser(step->inputs[1].constant, WIDEST_ACCESS)));
  case OPERATION_AND:
    return masked(as_number(in[0]), as_number(in[1]));
  case OPERATION_OR:
    return make(NULL, lesser(as_number(in[0]).modulus, as_number(in[1]).modulus),
                in[0].remainder | in[1].remainder);
  case OPERATION_LESSER:
  case OPERATION_GREATER:
  case OPERATION_EITHER:
    return either(in[0], in[1]);
  default:
    return unknown;
  }
}

bool alignment_is_fixed(const struct variable *variable) {
  const struct step *step = variable_definition(variable);
  while (step && !step->statement->is_in_block && step->operation != OPERATION_PARAMETER) {
    bool goes_on = step->operation == OPERATION_COPY || step->operation == OPERATION_LOAD ||
                   (step->operation == OPERATION_ADD && !step->inputs[1].variable);
    const struct step *source = goes_on ? variable_definition(step->inputs[0].variable) : NULL;
    step = source && source->statement < step->statement ? source : NULL;
  }
  return step && step->operation == OPERATION_PARAMETER;
}

static bool is_origin(const struct step *step) {
  return step->bits == 64 && alignment_is_fixed(step->result) &&
         (step->operation == OPERATION_PARAMETER || step->operation == OPERATION_LOAD);
}

// A modulus of 0 stands for no value so far. Returns whether the step's result has changed.
static bool take_in(const struct step *step, struct alignment *all) {
  struct alignment *known = &all[step->result->number];
  struct alignment inputs[MOST_INPUTS];
  for (size_t index = 0; index < MOST_INPUTS; index++) {
    const struct variable *input = step->inputs[index].variable;
    if (!input)
      inputs[index] = constant(step->inputs[index].constant);
    else
      inputs[index] = input->writers.count ? all[input->number] : unknown;
    if (!inputs[index].modulus)
      return false;
  }
  struct alignment result = result_of(step, inputs);
  if (known->modulus)
    result = either(*known, result);
  bool has_changed = result.modulus != known->modulus;
  *known = result;
  return has_changed;
}

struct alignment *alignments_find(const struct arithmetic *arithmetic) {
  struct alignment *all = allocate((arithmetic->variable_count + 1) * sizeof *all);
  FOR_EACH(step, &arithmetic->steps) {
    const struct variable *result = (*step)->result;
    if (is_origin(*step))
      all[result->number] = make(result, WIDEST_ACCESS, 0);
    else if ((*step)->operation <= OPERATION_LOAD)
      all[result->number] = unknown;
  }
  // Writers whose inputs are undefined may still run. They count in a second round.
  for (int round = 0; round < 2; round++) {
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      FOR_EACH(step, &arithmetic->steps) {
        has_changed |= (*step)->operation > OPERATION_LOAD && take_in(*step, all);
      }
    }
    for (size_t number = 0; number < arithmetic->variable_count; number++)
      all[number] = all[number].modulus ? all[number] : unknown;
  }
  return all;
}
