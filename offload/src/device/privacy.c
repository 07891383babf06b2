#include "device/privacy.h"

#include "device/lead.h"
#include "tomte_checker.h"
#include "tool/hook.h"

static atomic_bool has_begun, has_ended;

void privacy_begin(void) {
  atomic_store_explicit(&has_begun, tomte_link_settings()->runs_ahead, memory_order_relaxed);
}

static void end(void) {
  if (!atomic_load_explicit(&has_ended, memory_order_seq_cst))
    atomic_store_explicit(&has_ended, true, memory_order_seq_cst);
}

void privacy_end(void) {
  end();
  lead_wait_for_all();
}

// When another user of the driver appears, the leads need not be waited for: their work was
// submitted earlier, and so uses none of that user's memory.
bool privacy_holds(const struct device *device) {
  const struct plugin *plugin = device->plugin;
  if (!plugin->may_have_other_users || device->properties.reads_host_memory ||
      !atomic_load_explicit(&has_begun, memory_order_relaxed) ||
      atomic_load_explicit(&has_ended, memory_order_seq_cst) || OBSERVED_EXACTLY ||
      tomte_link_checker)
    return false;
  if (!plugin->may_have_other_users())
    return true;
  end();
  return false;
}
