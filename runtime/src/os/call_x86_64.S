// call_with_words for the System V x86-64 ABI: six words in registers, the others on the stack.
#ifdef __x86_64__
        .text
        .globl  call_with_words
        .hidden call_with_words
        .type   call_with_words, @function
call_with_words:
        .cfi_startproc
        push    %rbp
        .cfi_def_cfa_offset 16
        .cfi_offset %rbp, -16
        mov     %rsp, %rbp
        .cfi_def_cfa_register %rbp
        mov     %rdi, %r11
        mov     %rsi, %rdi
        mov     %rdx, %rsi
        mov     %rcx, %rax
        mov     %r8, %r10
        test    $1, %al                 // An odd number of pushes would misalign the stack.
        jz      1f
        push    %rax
        cmp     $4, %rax
        ja      1f
        pop     %rax
1:      cmp     $4, %rax
        jbe     2f
        push    -8(%r10, %rax, 8)
        dec     %rax
        jmp     1b
2:      test    %r9, %r9
        jz      0f
        mov     %rsp, (%r9)
0:      cmp     $4, %rax
        jb      3f
        mov     24(%r10), %r9
3:      cmp     $3, %rax
        jb      4f
        mov     16(%r10), %r8
4:      cmp     $2, %rax
        jb      5f
        mov     8(%r10), %rcx
5:      test    %rax, %rax
        jz      6f
        mov     (%r10), %rdx
6:      xor     %eax, %eax
        call    *%r11
        .globl  call_with_words_resumes
        .hidden call_with_words_resumes
call_with_words_resumes:
        leave
        .cfi_def_cfa %rsp, 8
        ret
        .cfi_endproc
        .size   call_with_words, . - call_with_words
#endif
        .section .note.GNU-stack, "", %progbits
