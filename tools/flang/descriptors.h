// Keeps the descriptors of allocatable, pointer and assumed-shape arrays out of device memory.
//
// flang maps a descriptor beside its array, and sends it again for every kernel. Instead, the host
// code marks those items with TYPE_DESCRIPTOR, for which libomptarget maps the array alone. A
// kernel takes the descriptor's words as parameters, the first being the array's device address.
#pragma once

#include "flang/map_lists.h"

// 0 unless the item is a descriptor.
size_t descriptor_words(const struct map_list *list, size_t index);

// Also notes in the module which parameters have changed.
void descriptors_mark_in_host(LLVMModuleRef host);
void descriptors_take_as_parameters(LLVMModuleRef device, LLVMModuleRef host);
