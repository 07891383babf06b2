// Finds which task depends on which, from their depend clauses. The runtime reports a dependence
// only if the earlier task is still unfinished, which would leave most arrows out.
#pragma once

#include "report/recording.h"

typedef void arrow_visitor(const struct record *from, const struct record *to, void *argument);

// Visits each pair of spans once.
void arrows_visit(const struct process *process, arrow_visitor *visit, void *argument);
