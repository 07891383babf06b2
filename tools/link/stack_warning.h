// Warns of a Fortran routine whose parallel region will have one thread, because a caller in
// another file leaves the arguments on its stack. Neither file shows that by itself, so
// tools/flang leaves notes in each, which LTO carries into the PTX.
#pragma once

#include "link/assembly.h"

// A note is the name of an unused variable: one of these, then "ROUTINE$CALLEE$". The first kind
// has no callee.
#define NOTE_PREFIX "tomte_note$"
#define NOTE_HAS_REGION NOTE_PREFIX "has_region$"
#define NOTE_PASSES_STACK NOTE_PREFIX "passes_stack$" // a variable on the routine's own stack
#define NOTE_PASSES_ON NOTE_PREFIX "passes_on$"       // what may be one of its own arguments

// Also takes the notes out of the PTX.
void stack_warning_print(const struct assembly *assembly);
