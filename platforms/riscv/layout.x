/* The layout of an image from _ram_start, which the board's build script defines:

       code and data | guard | trap stack | guard | stack | heap ...

   A guard is one PMP region, so it is a power of two long and aligned to its length. Rust
   does not probe the stack on RISC-V, so a guard must also be longer than any frame above it. */

/* An SD card's loader stages the image 16 MiB into RAM, so it must end below that. */
MEMORY { RAM : ORIGIN = _ram_start, LENGTH = 16M }

REGION_ALIAS("REGION_TEXT", RAM);
REGION_ALIAS("REGION_RODATA", RAM);
REGION_ALIAS("REGION_DATA", RAM);
REGION_ALIAS("REGION_BSS", RAM);
REGION_ALIAS("REGION_HEAP", RAM);
REGION_ALIAS("REGION_STACK", RAM);

_trap_guard_start = ALIGN(__euninit, 256K);
_trap_guard_end = _trap_guard_start + 128K;
_trap_stack_start = _trap_guard_end + 128K;
_stack_guard_start = _trap_stack_start;
_stack_guard_end = _stack_guard_start + 256K;
_stack_start = _stack_guard_end + 512K;

/* Nothing unwinds, and these tables would otherwise end up in a flat binary. */
SECTIONS { /DISCARD/ : { *(.eh_frame .eh_frame_hdr) } }

INCLUDE link.x
