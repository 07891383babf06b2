// Older releases of ROCm's mathematical library ask whether to take denormal floats for zero, and
// the drivers of LLVM 22 no longer link the file with the answer.
__attribute__((weak, address_space(4))) const char __oclc_daz_opt = 0;
