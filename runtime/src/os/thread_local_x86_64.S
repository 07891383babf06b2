// Finds the library's thread-local variables through TLS descriptors; see thread_local.h.
#ifdef __x86_64__
        .text

// Takes a descriptor in %rax, and returns the variable's offset from the thread pointer there. If
// that is the same for all threads, it also goes to (%r11). Keeps the other general registers. The
// caller has stepped over its red zone, and has not aligned the stack.
        .globl  thread_local_find
        .hidden thread_local_find
        .type   thread_local_find, @function
thread_local_find:
        .cfi_startproc
        .cfi_def_cfa_offset 136
        .cfi_offset %rip, -136
        test    %rax, %rax              // In an executable, such as a unit test, the linker has
        js      1f                      // replaced the descriptor by the offset.
        push    %rbp
        .cfi_def_cfa_offset 144
        .cfi_offset %rbp, -144
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        push    %rbx
        .cfi_offset %rbx, -152
        mov     %rax, %rbx
        and     $-16, %rsp
        call    *(%rax)
        cmp     8(%rbx), %rax           // A fixed offset is the descriptor's own second word.
        mov     -8(%rbp), %rbx
        leave
        .cfi_def_cfa %rsp, 136
        .cfi_restore %rbp
        .cfi_restore %rbx
        jne     2f
1:      mov     %rax, (%r11)
2:      ret
        .cfi_endproc
        .size   thread_local_find, . - thread_local_find

// Compiled code calls this for FAST_THREAD_LOCAL variables, with a module and an offset in (%rdi).
// The module is always this library. glibc's function of this name may lock and allocate after any
// dlopen, even for variables at a fixed offset.
        .globl  __tls_get_addr
        .hidden __tls_get_addr
        .type   __tls_get_addr, @function
__tls_get_addr:
        .cfi_startproc
        mov     block_fixed_offset(%rip), %rax
        test    %rax, %rax
        jz      2f
1:      add     8(%rdi), %rax
        add     %fs:0, %rax
        ret
2:      lea     _TLS_MODULE_BASE_@tlsdesc(%rip), %rax
        lea     block_fixed_offset(%rip), %r11
        lea     -128(%rsp), %rsp
        .cfi_adjust_cfa_offset 128
        call    thread_local_find
        lea     128(%rsp), %rsp
        .cfi_adjust_cfa_offset -128
        jmp     1b
        .cfi_endproc
        .size   __tls_get_addr, . - __tls_get_addr

// The linker sorts the hot variables' offsets between these two, onto lines that nobody writes.
        .section .bss.fixed_offsets.0, "aw", @nobits
        .balign 128
block_fixed_offset:
        .zero   8
        .section .bss.fixed_offsets.2, "aw", @nobits
        .balign 128
#endif
        .section .note.GNU-stack, "", %progbits
