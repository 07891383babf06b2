#pragma once

#include "state/team.h"

enum cancel_kind { CANCEL_PARALLEL, CANCEL_WORKSHARE, CANCEL_TASKGROUP };

// Both return whether the thread is to jump to the end of the construct.
bool cancel_request(struct thread *thread, enum cancel_kind kind);
bool cancel_check(struct thread *thread, enum cancel_kind kind);
