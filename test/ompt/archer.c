// LLVM's Archer gives ThreadSanitizer the same account of a program's order as Tomte does.
// REQUIRES: archer
// UNSUPPORTED: sanitizer, emulated, gcc
// DEFINE: %{detect} = env TSAN_OPTIONS=ignore_noninstrumented_modules=1 OMP_TOOL_LIBRARIES=%archer
// RUN: %compile -O0 -fsanitize=thread
// RUN: %{detect} OMP_TOOL_VERBOSE_INIT=log %run ordered && grep 'libarcher.so has accepted' log
// RUN: %{detect} not %run racy 2>&1 | FileCheck %S/races.c

#include "races.c" // NOLINT(bugprone-suspicious-include)
