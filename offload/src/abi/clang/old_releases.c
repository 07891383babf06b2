// The entry points by which clang 15 and earlier launch a kernel. Programs from clang 14 ask for
// this library by its plain name, and would otherwise stop at an undefined symbol.
#include "abi/clang/release.h"
#include "abi/export.h"
#include "tomte_link.h"

#define REFUSED(name)                                                                              \
  EXPORT void name(const struct ident *ident) {                                                    \
    tomte_link_fatal(location_of(ident),                                                           \
                     "this target region is from clang 15 or earlier; " USE_KNOWN_RELEASE);        \
  }

REFUSED(__kmpc_push_target_tripcount_mapper)
REFUSED(__tgt_target_mapper)
REFUSED(__tgt_target_nowait_mapper)
REFUSED(__tgt_target_teams_mapper)
REFUSED(__tgt_target_teams_nowait_mapper)
REFUSED(__tgt_target_kernel_nowait)
