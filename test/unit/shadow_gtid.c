// The mapping from a gtid to its shadow helper is total and idempotent, for every number of helpers
// and threads, and spreads threads evenly.
#include "check.h"
#include "settings/settings.h"
#include "state/gtid.h"

static void check_mapping(struct gtid gtid, int helpers, int *shadowed) {
  struct helper_index shadow = gtid_shadow(gtid, helpers);
  CHECK(shadow.value >= 0 && shadow.value < helpers);
  struct gtid shadow_gtid = gtid_of_helper(shadow);
  CHECK(gtid_is_helper(shadow_gtid, helpers));
  CHECK_EQUAL(gtid_shadow(shadow_gtid, helpers).value, shadow.value);
  shadowed[shadow.value]++;
}

int main(void) {
  for (int helpers = 1; helpers <= MAX_HELPERS; helpers++) {
    int shadowed[MAX_HELPERS] = {0};
    for (int i = 0; i < helpers; i++) {
      check_mapping(gtid_of_helper((struct helper_index){i}), helpers, shadowed);
      CHECK_EQUAL(shadowed[i], 1);
    }
    int previous = -1;
    for (int n = 0; n < 2 * MAX_TEAM_SIZE; n++) {
      struct gtid gtid = gtid_of_ordinary_thread(n, helpers);
      CHECK(gtid.value > previous && !gtid_is_helper(gtid, helpers));
      previous = gtid.value;
      check_mapping(gtid, helpers, shadowed);
    }
    for (int i = 0; i < helpers; i++)
      CHECK(abs(shadowed[i] - 1 - 2 * MAX_TEAM_SIZE / helpers) <= 2);
    check_mapping((struct gtid){INT32_MAX}, helpers, shadowed);
  }
  CHECK(!gtid_is_helper(gtid_of_ordinary_thread(1, 0), 0));
}
