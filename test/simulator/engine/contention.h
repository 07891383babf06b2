// Counts the transfers and writers of each line, while the program asks for that.
#pragma once

#include "caches.h"

// `wait` is the requester's, and `busy` is how long the line can serve nobody else.
void contention_note_transfer(struct line *line, picoseconds wait, picoseconds busy);
void contention_note_writer(struct line *line, const void *code);

void contention_note_sleep(void);

// Prints a table of the fields whose lines threads waited for longest, with that many rows.
void contention_print(int rows);
extern bool contention_is_wanted;
