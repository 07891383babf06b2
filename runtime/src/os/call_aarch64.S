// call_with_words for AAPCS64: eight words in registers, the others on the stack.
#ifdef __aarch64__
        .text
        .globl  call_with_words
        .hidden call_with_words
        .type   call_with_words, %function
call_with_words:
        .cfi_startproc
        stp     x29, x30, [sp, #-16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x29, -16
        .cfi_offset x30, -8
        mov     x29, sp
        .cfi_def_cfa_register x29
        mov     x16, x0
        mov     x0, x1
        mov     x1, x2
        // Copy all of `rest` to the stack, in at least six slots, and pop the first six.
        add     x9, x3, #7
        and     x9, x9, #~1
        sub     sp, sp, x9, lsl #3
        cbz     x3, 2f
1:      sub     x3, x3, #1
        ldr     x10, [x4, x3, lsl #3]
        str     x10, [sp, x3, lsl #3]
        cbnz    x3, 1b
2:      cbz     x5, 0f
        add     x9, sp, #48
        str     x9, [x5]
0:      ldp     x2, x3, [sp], #16
        ldp     x4, x5, [sp], #16
        ldp     x6, x7, [sp], #16
        blr     x16
        .globl  call_with_words_resumes
        .hidden call_with_words_resumes
call_with_words_resumes:
        mov     sp, x29
        ldp     x29, x30, [sp], #16
        .cfi_def_cfa sp, 0
        ret
        .cfi_endproc
        .size   call_with_words, . - call_with_words
#endif
        .section .note.GNU-stack, "", %progbits
