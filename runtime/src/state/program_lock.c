#include "state/program_lock.h"

struct lone_mutex program_atomic_lock;
