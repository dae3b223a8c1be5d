/* Part of the memory of Arm's MPS2 board with the AN386 image, a Cortex-M4F: 96 KiB of RAM in all. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 512K
  /* The stack is lowest, so that it overflows out of RAM and not into the heap. */
  STACK : ORIGIN = 0x20000000, LENGTH = 8K
  /* The statics, and then the heap. */
  RAM   : ORIGIN = ORIGIN(STACK) + LENGTH(STACK), LENGTH = 96K - LENGTH(STACK)
}

_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_heap_end = ORIGIN(RAM) + LENGTH(RAM);
