/* The functions in the boot ROM.
   unused = 0x80003000;
# of them all: 2 */
ENTRY(draw_frame)
PROVIDE ( draw_frame = 0x80003100 );
boot_TEXT_START = 0x80003140; "wait_line" = draw_frame + 0x40; /* the second */
PROVIDE(memcpy = __rom_memcpy);
_etext = 0x8000315c;
