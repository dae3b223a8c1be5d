/* Part of the memory of Arm's MPS2 board with the AN386 image, a Cortex-M4F, or of an nRF51. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 128K
  RAM   : ORIGIN = 0x20000000, LENGTH = 48K
}
