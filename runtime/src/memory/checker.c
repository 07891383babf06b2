#include "tomte_checker.h"

const struct checker *tomte_link_checker;
