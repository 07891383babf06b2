// Standard output.
#ifndef TOMTE_DEVICE_PRINT_H
#define TOMTE_DEVICE_PRINT_H

// printf with the promoted arguments laid out as the fields of a struct.
int tomte_print(const char *format, const void *arguments);

#endif
