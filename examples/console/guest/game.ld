/* The levels run at one address. Their load addresses are their offsets on the disc. */
ENTRY(__start)

PHDRS {
    code PT_LOAD;
    data PT_LOAD;
    forest PT_LOAD FLAGS(7); /* writable too, or qemu-mips could load no level over another */
    cave PT_LOAD FLAGS(7);
}

SECTIONS {
    . = 0x400000; /* where the console starts a bare binary */
    .text : { *(.text.start) *(.text .text.*) } :code
    .rodata : { *(.rodata .rodata.*) }

    . = ALIGN(0x10000);
    .data : { *(.data .data.*) } :data
    .bss : { *(.bss .bss.* COMMON) }

    OVERLAY 0x500000 : NOCROSSREFS AT(0) {
        .forest { *(.forest) } :forest
        .cave { *(.cave) } :cave
    }
    level_memory = ABSOLUTE(ADDR(.forest));
    forest_offset = LOADADDR(.forest);
    forest_size = SIZEOF(.forest);
    cave_offset = LOADADDR(.cave);
    cave_size = SIZEOF(.cave);

    /DISCARD/ : { *(.MIPS.abiflags .reginfo .note.*) }
}
