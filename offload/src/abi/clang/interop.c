// The interop construct. It does its work at once, even with nowait: it waits for its dependences,
// and then for what the program has put in the object's queue.
#include "abi/interop.h"

#include "abi/clang/compiler.h"
#include "abi/export.h"
#include "abi/select.h"
#include "tool/hook.h"

enum { INTEROP_TARGETSYNC = 2 };

EXPORT void __tgt_interop_init(const struct ident *ident, int32_t gtid, struct interop **object,
                               int32_t type, int32_t number, int32_t count, const void *dependences,
                               int32_t nowait) {
  (void)gtid;
  (void)nowait;
  ENTRY_SCOPE(.location = location_of(ident), .state = ompt_state_wait_target);
  tomte_link_wait_for_dependences(count, dependences);
  *object = NULL;
  struct device *device;
  if (select_for_construct(location_of(ident), number, &device) && device)
    *object = interop_create(location_of(ident), device, type == INTEROP_TARGETSYNC);
}

EXPORT void __tgt_interop_use(const struct ident *ident, int32_t gtid, struct interop **object,
                              int32_t number, int32_t count, const void *dependences,
                              int32_t nowait) {
  (void)number;
  (void)gtid;
  (void)nowait;
  ENTRY_SCOPE(.location = location_of(ident), .state = ompt_state_wait_target);
  tomte_link_wait_for_dependences(count, dependences);
  interop_use(location_of(ident), *object);
}

EXPORT void __tgt_interop_destroy(const struct ident *ident, int32_t gtid, struct interop **object,
                                  int32_t number, int32_t count, const void *dependences,
                                  int32_t nowait) {
  (void)number;
  (void)gtid;
  (void)nowait;
  ENTRY_SCOPE(.location = location_of(ident), .state = ompt_state_wait_target);
  tomte_link_wait_for_dependences(count, dependences);
  interop_destroy(location_of(ident), *object);
  *object = NULL;
}
