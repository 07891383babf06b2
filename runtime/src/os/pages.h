// Whole pages from the kernel, for memory that is pinned or placed on NUMA nodes.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum page_layout { PAGES_ANYWHERE, PAGES_NEAREST, PAGES_BLOCKED, PAGES_INTERLEAVED };

size_t pages_size(void);
// Whether layouts make a difference on this machine.
bool pages_have_several_nodes(void);

// Zeroed memory, or NULL. It fails if the pages cannot be pinned, but not if the kernel refuses
// the layout.
void *pages_map(size_t bytes, enum page_layout layout, bool pinned);
void pages_unmap(void *pages, size_t bytes);
// Gives the system the whole pages within a range of the heap. They stay usable, and read as zero.
void pages_discard(void *start, size_t bytes);
