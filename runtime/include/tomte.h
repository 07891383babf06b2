/* Tomte's own extensions to OpenMP. */
#ifndef TOMTE_H
#define TOMTE_H

#include "tomte_offload.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Called on the thread that met the error, which need not be one of the program's own. If the
 * construct can be abandoned, the program goes on when the handler returns. Otherwise it ends. */
typedef void tomte_error_handler(const char *message, void *argument);

/* With no handler, which is the default and what NULL restores, every error ends the program. */
void tomte_set_error_handler(tomte_error_handler *handler, void *argument);

/* The message of the calling thread's latest error, or NULL. It lasts until the next error. */
const char *tomte_last_error(void);

/* Calls `visit` for each setting with its variable's name, its initial value, and what decided
 * that value, such as "default", "cgroup quota" or "KMP_STACKSIZE (environment)". */
typedef void tomte_setting_visitor(const char *name, const char *value, const char *origin,
                                   void *argument);
void tomte_list_settings(tomte_setting_visitor *visit, void *argument);

#ifdef __cplusplus
}
#endif

#endif
