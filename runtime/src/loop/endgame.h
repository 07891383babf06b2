// How the threads of a loop that deals out its chunks go from their own share to those of others.
//
// The last chunk is in nobody's share. Compiled code copies out lastprivate variables after a
// thread's final chunk, so it goes to a thread that has found nothing else left, which then takes
// no more.
#pragma once

#include "state/team.h"

enum endgame { ENDGAME_STEAL, ENDGAME_LAST_CHUNK, ENDGAME_LEAVE };

// For a thread that is just arriving. True if it is so late that there is nothing left.
bool endgame_is_over(const struct member *member);
// For a thread whose own share is used up. After ENDGAME_STEAL, the answer stays the same.
enum endgame endgame_enter(struct member *member);
// For a thread that has found nothing to steal.
enum endgame endgame_claim_last(struct loop *loop);
