#include "mapping/item.h"

const char *item_clause(const struct item *item) {
  static const char *const directions[] = {"alloc", "to", "from", "tofrom"};
  if (item->role == ITEM_PRIVATE || item->role == ITEM_LITERAL)
    return "firstprivate";
  if (item->role == ITEM_ATTACH)
    return "attach";
  if (item->result)
    return "use_address";
  return item->modifiers & MAP_DELETE ? "delete"
                                      : directions[item->modifiers & (MAP_TO | MAP_FROM)];
}
