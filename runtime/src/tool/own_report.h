// The stall report of this process.
#pragma once

// Writes it to stderr, with `cause` in its heading. Any thread may call it.
void own_report_write(const char *cause);
