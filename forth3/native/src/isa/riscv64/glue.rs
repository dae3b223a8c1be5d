//! The routines between Rust and compiled words. `s0` holds the context, `s1` the base of the data
//! stack and `a0` the cell under it.

glue! {
    super::Assembler,
    abi: "C",
    // `SAVE` takes the program counter from `t0`.
    macros: r"
        .macro LOAD
        ld s1, {cells}(s0)
        ld s2, {memory}(s0)
        ld s3, {fuel}(s0)
        ld s4, {calls}(s0)
        ld s5, {kept}(s0)
        ld s6, {floats}(s0)
        lw s7, {memory_start}(s0)
        lw s8, {cell_end}(s0)
        lw s9, {byte_end}(s0)
        ld s10, {floor}(s0)
        ld s11, {ceiling}(s0)
        li t5, {origin}
        add t5, t5, s2
        ld t6, {calls_end}(s0)
        lw a0, -4(s1)
        .endm
        .macro SAVE
        sd s1, {cells}(s0)
        sd s3, {fuel}(s0)
        sd s4, {calls}(s0)
        sd s5, {kept}(s0)
        sd s6, {floats}(s0)
        sw t0, {pc}(s0)
        .endm
    ",
    enter: r"
        addi sp, sp, -14 * 8
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        sd s\n, 8 * \n(sp)
        .endr
        sd ra, 8 * 12(sp)
        mv s0, a0
        sd sp, {host_stack}(s0)
        LOAD
        lla ra, 2f
        addi sp, sp, -{frame}
        sd ra, 0(sp)
        jr a1
        2: sw a0, -4(s1)
        lw t0, 0(s4)
        SAVE
        li a0, {returned}
        tail {unwind}
    ",
    // The ending is in `a0`.
    unwind: r"
        ld sp, {host_stack}(s0)
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        ld s\n, 8 * \n(sp)
        .endr
        ld ra, 8 * 12(sp)
        addi sp, sp, 14 * 8
        ret
    ",
    leave: r"
        SAVE
        li a0, {left}
        tail {unwind}
    ",
    // The routine is in `t1`.
    builtin: r"
        sw a0, -4(s1)
        SAVE
        addi sp, sp, -{frame}
        sd ra, 0(sp)
        mv a0, s0
        mv a1, t1
        call {rust_builtin}
        mv a1, a0
        li t0, {abandon}
        beq a1, t0, 3f
        LOAD
        li t0, {back}
        bne a1, t0, 2f
        ld ra, 0(sp)
        addi sp, sp, {frame}
        ret
        2: ld t0, {dropped}(s0)
        slli t0, t0, {frame_bits}
        add sp, sp, t0
        jr a1
        3: li a0, {abandoned}
        tail {unwind}
    ",
    // The address is in `t0` and the length in `t1`. The result is in `t0`. `EACH` moves the
    // registers that a Rust function may change to or from the stack.
    peek: r"
        .option push
        .option arch, +d
        .macro EACH int, float
        .irp n, 1, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31
        \int x\n, 8 * \n(sp)
        .endr
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29
        \float f\n, 8 * (32 + \n)(sp)
        .endr
        .endm
        slli t0, t0, 32
        srli t0, t0, 32
        .irp area, {areas}, {areas}+{area}
        lwu t2, \area + {area_start}(s0)
        bltu t0, t2, 2f
        sub t0, t0, t2
        add t0, t0, t1
        ld t2, \area + {area_len}(s0)
        bgtu t0, t2, 4f
        ld t2, \area + {area_bytes}(s0)
        add t2, t0, t2
        lbu t0, -1(t2)
        addi t1, t1, -1
        beqz t1, 3f
        lwu t0, -4(t2)
        3: ret
        4: lwu t2, \area + {area_start}(s0)
        add t0, t0, t2
        sub t0, t0, t1
        2:
        .endr
        addi sp, sp, -8 * 64
        EACH sd, fsd
        mv a0, s0
        sext.w a1, t0
        mv a2, t1
        call {rust_peek}
        mv t0, a0
        EACH ld, fld
        addi sp, sp, 8 * 64
        ret
        .purgem EACH
        .option pop
    ",
}
